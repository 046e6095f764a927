import re
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from policies.models import PolicyVersion
from policies.versions import current_version


@dataclass(frozen=True)
class Hit:
    id: str
    document: str
    heading: str
    text: str
    score: float
    version: int

    def facts(self) -> dict[str, Any]:
        return asdict(self)


def search(question: str, *, now: datetime, language: str | None = None) -> list[Hit]:
    return search_version(current_version(now), question)


def search_version(version: PolicyVersion, question: str) -> list[Hit]:
    wanted = _terms(question)
    hits = [
        Hit(p.id, p.document, p.heading, p.text, len(shared) / len(wanted), version.pk)
        for document in version.documents.all()
        for p in document.passages
        if (shared := wanted & _terms(f"{p.heading} {p.text}"))
    ]
    return sorted(hits, key=lambda hit: -hit.score)[:3]


def _terms(text: str) -> set[str]:
    return set(re.findall(r"(?=(\b[a-z]{4,}|[一-鿿]{2}))", text.lower()))
