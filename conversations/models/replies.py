from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models.sessions import Session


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


class UnansweredQuestion(models.Model):
    """A policy question, masked, for which the live shop had no passage."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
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
