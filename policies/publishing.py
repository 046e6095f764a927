import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import ProtectedError, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from policies.errors import PolicyError
from policies.models import Contents, Document, PolicyVersion
from policies.passages import number_passages
from policies.rules import Rules
from policies.splitting import split
from policies.tasks import queue_embedding
from policies.versions import announce_change, current_version

MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 2_000_000
# A citation is written [name#2], so these would end it early.
UNSAFE_IN_NAME = re.compile(r"[^\w./-]+")
INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")

# By name: the document's Markdown, or None to remove it.
Texts = Mapping[str, str | None]
T = TypeVar("T")


def publish(
    *,
    documents: Texts | None = None,
    rules: Rules | None = None,
    effective_at: datetime | None = None,
    note: str = "",
    staff: User | None = None,
) -> PolicyVersion:
    """Make a version from the one in force at that time. If nothing differs, return that one."""
    # Splitting a long text takes a while, so it is done before the write lock is taken.
    seen = current_version(effective_at or timezone.now()).contents()
    wanted = revise(seen, documents=documents or {}, rules=rules)
    with transaction.atomic():
        lock_policies()
        effective_at = effective_at or timezone.now()
        base = _in_force_at(effective_at)
        old = base.contents()
        named = {document_name(name) for name in documents or {}}
        kept = {name: document for name, document in old.documents.items() if name not in named}
        changed = {name: wanted.documents[name] for name in named & wanted.documents.keys()}
        new = Contents(kept | changed, rules or old.rules)
        if (new.texts, new.rules) == (old.texts, old.rules):
            return base
        version = PolicyVersion(effective_at=effective_at, note=note, published_by=staff)
        _store(version, new)
        _carry_into_scheduled(after=version, old=old, new=new)
        announce_change()
        queue_embedding()
    return version


@transaction.atomic
def withdraw(*, version: PolicyVersion) -> None:
    """Delete a version that is not yet in force."""
    lock_policies()
    if version.effective_at <= timezone.now():
        raise PolicyError(_("This version is already in force. Go back to an earlier one instead."))
    if previous := previous_version(version):
        _carry_into_scheduled(after=version, old=version.contents(), new=previous.contents())
    try:
        version.delete()
    except ProtectedError:
        raise PolicyError(_("A decision refers to this version, so it must be kept.")) from None
    announce_change()


def revise(contents: Contents, *, documents: Texts, rules: Rules | None = None) -> Contents:
    """The contents with these changes made. Nothing is saved."""
    revised = dict(contents.documents)
    for given_name, markdown in documents.items():
        name = document_name(given_name)
        if markdown is None:
            revised.pop(name, None)
        else:
            revised[name] = _revise_document(name, markdown, before=revised.get(name))
    return Contents(dict(sorted(revised.items())), rules or contents.rules)


def previous_version(version: PolicyVersion) -> PolicyVersion | None:
    return PolicyVersion.objects.exclude(_later_than(version)).exclude(pk=version.pk).first()


def document_name(given: str) -> str:
    name = UNSAFE_IN_NAME.sub("-", unicodedata.normalize("NFC", given)).strip("-")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise PolicyError(
            _("%(name)s: a document's name needs 1 to %(limit)d letters or digits.")
            % {"name": given[:MAX_NAME_LENGTH], "limit": MAX_NAME_LENGTH}
        )
    return name


def lock_policies() -> None:
    """Queue this transaction behind any other that changes the policies or the draft."""
    PolicyVersion.objects.select_for_update(no_key=True).order_by("pk").first()


def _revise_document(name: str, markdown: str, *, before: Document | None) -> Document:
    if len(markdown) > MAX_TEXT_LENGTH:
        raise PolicyError(
            _("%(name)s: the text is longer than %(limit)d characters. Split it into several.")
            % {"name": name, "limit": MAX_TEXT_LENGTH}
        )
    markdown = "\n".join(INVISIBLE.sub("", markdown).splitlines()).strip() + "\n"
    if before and before.markdown == markdown:
        return before
    passages = number_passages(name, split(markdown), before=before.passages if before else [])
    if not passages:
        raise PolicyError(_("%(name)s: it is empty, or holds only headings.") % {"name": name})
    return Document.from_passages(name, markdown, passages)


def _in_force_at(moment: datetime) -> PolicyVersion:
    return PolicyVersion.objects.filter(effective_at__lte=moment)[0]


def _later_than(version: PolicyVersion) -> Q:
    moment = version.effective_at
    return Q(effective_at__gt=moment) | Q(effective_at=moment, pk__gt=version.pk)


def _store(version: PolicyVersion, contents: Contents) -> None:
    for document in contents.documents.values():
        if document.pk is None:
            document.save()
    version.has_text = bool(contents.documents)
    version.rule_values = contents.rules.model_dump(mode="json")
    version.save()
    version.documents.set(contents.documents.values())


def _carry_into_scheduled(*, after: PolicyVersion, old: Contents, new: Contents) -> None:
    """A change must outlast a version scheduled earlier, except where that makes its own."""
    for version in PolicyVersion.objects.filter(
        _later_than(after), effective_at__gt=timezone.now()
    ):
        own = version.contents()
        documents = _merge(old.documents, new.documents, own.documents)
        values = _merge(dict(old.rules), dict(new.rules), dict(own.rules))
        _store(version, Contents(documents, Rules(**values)))


def _merge(old: dict[str, T], new: dict[str, T], own: dict[str, T]) -> dict[str, T]:
    sources = {key: new if own.get(key) == old.get(key) else own for key in new | own}
    return {key: source[key] for key, source in sources.items() if key in source}
