from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from policies.passages import Passage
from policies.rules import Rules

# The first version is in force from before any order.
BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)


class Document(models.Model):
    """One text as it was published. It never changes, so versions share it."""

    name = models.CharField(max_length=100)
    markdown = models.TextField()
    # Kept rather than derived, so that a citation outlives any change to the splitting.
    passage_values = models.JSONField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def from_passages(cls, name: str, markdown: str, passages: list[Passage]) -> "Document":
        values = [{"number": p.number, "headings": p.headings, "text": p.text} for p in passages]
        return cls(name=name, markdown=markdown, passage_values=values)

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
        default_permissions = ["view", "change"]
        permissions = [("publish_policyversion", "Can publish policies and rules")]
        verbose_name = _("policy version")
        verbose_name_plural = _("policy versions")

    def __str__(self) -> str:
        return gettext("Version %(number)s") % {"number": self.pk}

    @cached_property
    def rules(self) -> Rules:
        return Rules.model_validate(self.rule_values)

    @property
    def is_first(self) -> bool:
        return self.effective_at == BEGINNING

    def contents(self) -> "Contents":
        documents = {document.name: document for document in self.documents.order_by("name")}
        return Contents(documents, self.rules)


@dataclass(frozen=True)
class Contents:
    """What a version holds, or would hold if it were published."""

    documents: dict[str, Document]
    rules: Rules

    @property
    def passages(self) -> list[Passage]:
        return [passage for document in self.documents.values() for passage in document.passages]

    @property
    def texts(self) -> dict[str, str]:
        return {name: document.markdown for name, document in self.documents.items()}


class Draft(models.Model):
    """The changes that staff are preparing. There is at most one draft, which they share."""

    # By name: the new Markdown, or None to remove the document.
    documents = models.JSONField(default=dict)
    # Only the rules that change, so that publishing cannot undo somebody else's.
    rule_values = models.JSONField(default=dict)
    revision = models.UUIDField(default=uuid4)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return gettext("Draft")


class SynonymGroup(models.Model):
    phrases = models.TextField(
        _("words and phrases"),
        max_length=2000,
        help_text=_("Separate them with commas. Chinese and English can share a group."),
    )
    broad = models.BooleanField(
        _("broad"),
        default=False,
        help_text=_("Words such as “order” come up whatever is asked, so they count for little."),
    )

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("synonym group")
        verbose_name_plural = _("synonym groups")

    def __str__(self) -> str:
        return Truncator(self.phrases).chars(40)


class Embedding(models.Model):
    """A passage's vector, found by a digest of the model's name and the text."""

    digest = models.CharField(primary_key=True, max_length=64)
    vector = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest
