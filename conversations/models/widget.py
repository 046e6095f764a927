from django.db import models
from django.utils.translation import gettext_lazy as _


class WidgetSettings(models.Model):
    """One row at most. What is blank leaves the widget's own default."""

    color = models.CharField(_("colour"), max_length=7, default="#2f5bd8")
    greeting_en = models.TextField(_("greeting in English"), max_length=300, blank=True)
    greeting_zh = models.TextField(_("greeting in Chinese"), max_length=300, blank=True)
    # With none, any site may use the widget.
    origins = models.JSONField(_("allowed sites"), default=list)
    edited_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = _("chat widget")
        verbose_name_plural = _("chat widget")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)
