from django.db import models
from django.utils.translation import gettext_lazy as _


class DailyFigures(models.Model):
    """What the live shop's turns came to on one of its days. It names nobody, so it is kept."""

    day = models.DateField(primary_key=True)
    # A `conversations.daily_figures.Figures`.
    figures = models.JSONField()
    counted_at = models.DateTimeField()

    class Meta:
        verbose_name = _("daily figures")
        verbose_name_plural = _("daily figures")
        default_permissions = ("view",)
        permissions = [("view_refund_totals", "Can view the amounts refunded each day")]

    def __str__(self) -> str:
        return str(self.day)
