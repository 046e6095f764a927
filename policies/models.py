from functools import cached_property
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from policies.passages import Passage
from policies.rules import Rules


class Document(models.Model):
    """One text as it was published. It never changes, so versions share it."""

    name = models.CharField(max_length=100)
    markdown = models.TextField()
    # Kept rather than derived, so that a citation outlives any change to the splitting.
    passage_values = models.JSONField()

    def __str__(self) -> str:
        return self.name

    @cached_property
    def passages(self) -> list[Passage]:
        return [Passage(document=self.name, **values) for values in self.passage_values]


class PolicyVersion(models.Model):
    """The shop's texts and refund rules, in force together from one moment."""

    effective_at = models.DateTimeField(_("in force from"))
    documents = models.ManyToManyField(Document, related_name="versions")
    has_text = models.BooleanField(default=False)
    rule_values = models.JSONField(default=dict)
    note = models.CharField(_("note"), max_length=200, blank=True)
    published_at = models.DateTimeField(_("published at"), auto_now_add=True)
    published_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        verbose_name=_("published by"),
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="+",
    )
    # Renewed by every change that searches or decisions depend on: processes cache by it.
    revision = models.UUIDField(default=uuid4, editable=False)

    class Meta:
        ordering = ["-effective_at", "-pk"]
        default_permissions = ["view"]
        permissions = [("publish_policyversion", "Can publish policies and rules")]
        verbose_name = _("policy version")
        verbose_name_plural = _("policy versions")

    def __str__(self) -> str:
        return gettext("Version %(number)s") % {"number": self.pk}

    @cached_property
    def rules(self) -> Rules:
        return Rules.model_validate(self.rule_values)
