from django.db import models
from django.utils.translation import gettext_lazy as _

# The shop's count is the sum of these. With one row, PostgreSQL would save one turn at a time.
SHOP_PARTS = tuple(f"shop-{part}" for part in range(16))


class TokenCount(models.Model):
    """The tokens of one `Turn.sender`, or a part of the live shop's, on one of the shop's days."""

    day = models.DateField()
    sender = models.CharField(max_length=32, blank=True)
    tokens = models.PositiveBigIntegerField()

    class Meta:
        verbose_name = _("model usage")
        verbose_name_plural = _("model usage")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["day", "sender"], name="one_count_a_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.sender}"
