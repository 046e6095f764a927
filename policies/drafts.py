"""Staff gather changes in a draft, look it over, and publish text and rules in one version."""

from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from policies.errors import PolicyError
from policies.models import Contents, Draft, PolicyVersion
from policies.publishing import Texts, document_name, lock_policies, publish, revise
from policies.rules import Rules
from policies.versions import current_version


def drafted_contents(draft: Draft | None) -> Contents:
    """The current version with the draft's changes made."""
    current = _current_contents()
    if draft is None:
        return current
    rules = _with(current.rules, draft.rule_values)
    return revise(current, documents=draft.documents, rules=rules)


def change_draft(*, documents: Texts | None = None, rules: Rules | None = None) -> None:
    current = _current_contents()
    # Refuses a text that could not be published, before anything is kept.
    texts = revise(current, documents=documents or {}).texts
    with transaction.atomic():
        lock_policies()
        draft = Draft.objects.first() or Draft()
        for name in map(document_name, documents or {}):
            draft.documents[name] = texts.get(name)
            if texts.get(name) == current.texts.get(name):
                del draft.documents[name]
        if rules:
            draft.rule_values = rules.model_dump(
                mode="json", include=rules.differences_from(current.rules)
            )
        if draft.documents or draft.rule_values:
            draft.revision = uuid4()
            draft.save()
        else:
            discard_draft()


def draft_return_to(*, version: PolicyVersion) -> None:
    """Draft the changes that would bring an earlier version back."""
    if Draft.objects.exists():
        raise PolicyError(_("Publish or discard the draft first."))
    wanted = version.contents()
    removed: Texts = dict.fromkeys(_current_contents().documents)
    change_draft(documents={**removed, **wanted.texts}, rules=wanted.rules)


def discard_draft() -> None:
    Draft.objects.all().delete()


def publish_draft(
    *, revision: UUID, effective_at: datetime | None, note: str, staff: User
) -> PolicyVersion:
    """Publish the draft, provided that it is still the one that was looked over."""
    unchanged = Draft.objects.filter(revision=revision)
    draft = unchanged.first()
    if draft is None:
        raise PolicyError(_("The draft has changed since you opened it. Look it over again."))
    rules = _with(current_version(effective_at or timezone.now()).rules, draft.rule_values)
    version = publish(
        documents=draft.documents, rules=rules, effective_at=effective_at, note=note, staff=staff
    )
    unchanged.delete()
    return version


def _current_contents() -> Contents:
    return current_version(timezone.now()).contents()


def _with(rules: Rules, values: dict[str, Any]) -> Rules:
    return Rules.model_validate(dict(rules) | values)
