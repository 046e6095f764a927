from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models.sessions import Session


class UnansweredQuestion(models.Model):
    """A policy question, masked, for which the live shop had no passage."""

    session = models.ForeignKey(
        Session, models.CASCADE, related_name="+", verbose_name=_("session")
    )
    text = models.TextField(_("question"))
    # The same for questions that differ only in numbers, punctuation, case or script.
    fingerprint = models.CharField(max_length=64, db_index=True)
    asked_at = models.DateTimeField(_("last asked"), auto_now_add=True)

    class Meta:
        verbose_name = _("unanswered question")
        verbose_name_plural = _("unanswered questions")
        default_permissions = ("view", "delete")

    def __str__(self) -> str:
        return self.text
