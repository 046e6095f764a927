from django.db import models
from django.utils.translation import gettext_lazy as _


class Erasure(models.Model):
    """All that is left of an erased buyer: a keyed hash of their id, or of an e-mail address."""

    digest = models.CharField(primary_key=True, max_length=64)
    erased_at = models.DateTimeField()

    class Meta:
        verbose_name = _("privacy request")
        verbose_name_plural = _("privacy requests")
        default_permissions = ()
        permissions = [
            ("export_buyer", "Can export all of a buyer's data"),
            ("erase_buyer", "Can erase all of a buyer's data"),
        ]

    def __str__(self) -> str:
        return self.digest[:8]
