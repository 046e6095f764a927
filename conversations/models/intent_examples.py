from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.intents.labels import Topic


class IntentExample(models.Model):
    """A message that staff have filed under a topic. `file_example` makes and refiles them."""

    text = models.TextField(_("message"))
    # Taken before the text is masked, so that it matches what the buyer really typed.
    fingerprint = models.CharField(max_length=64, unique=True, editable=False)
    topic = models.CharField(_("read as"), max_length=20, choices=Topic)
    filed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("filed by"),
    )
    filed_at = models.DateTimeField(_("filed at"), auto_now=True, db_index=True)

    class Meta:
        ordering = ["-filed_at"]
        verbose_name = _("example message")
        verbose_name_plural = _("example messages")

    def __str__(self) -> str:
        return self.text
