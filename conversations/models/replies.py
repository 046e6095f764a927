from django.db import models
from django.utils.translation import gettext_lazy as _


class ReplyWording(models.Model):
    """The shop's own wording of a reply. There is a row for each; blank means the default."""

    name = models.CharField(_("reply"), primary_key=True, max_length=64, editable=False)
    en = models.TextField(_("English"), max_length=1000, blank=True)
    zh = models.TextField(_("Chinese"), max_length=1000, blank=True)
    edited_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("reply")
        verbose_name_plural = _("replies")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.name
