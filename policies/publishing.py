from collections.abc import Mapping
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from policies.models import Document, PolicyVersion
from policies.rules import Rules
from policies.splitting import split
from policies.versions import announce_change, current_version


@transaction.atomic
def publish(
    *,
    documents: Mapping[str, str] | None = None,
    rules: Rules | None = None,
    effective_at: datetime | None = None,
    note: str = "",
) -> PolicyVersion:
    effective_at = effective_at or timezone.now()
    base = current_version(effective_at)
    kept = {document.name: document for document in base.documents.all()}
    for name, markdown in (documents or {}).items():
        values = [
            {"number": number, "headings": headings, "text": text}
            for number, (headings, text) in enumerate(split(markdown), start=1)
        ]
        kept[name] = Document.objects.create(name=name, markdown=markdown, passage_values=values)
    version = PolicyVersion.objects.create(
        effective_at=effective_at,
        has_text=bool(kept),
        rule_values=(rules or base.rules).model_dump(mode="json"),
        note=note,
    )
    version.documents.set(kept.values())
    announce_change()
    return version
