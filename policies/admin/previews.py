"""What the admin's pages show of a version or a draft."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from policies.admin.forms import RulesForm
from policies.clauses import Clause, Topic, all_clauses
from policies.line_changes import line_changes
from policies.models import Contents
from policies.ranking.ranker import THRESHOLD
from policies.retrieval import Corpus
from policies.rules import Rules

CITED_FOR: dict[str, Topic] = {
    "return_days": "return_window",
    "quality_days": "quality_window",
    "excluded_skus": "excluded_goods",
}


@dataclass(frozen=True)
class RuleRow:
    label: str
    value: str
    was: str | None
    is_cited: bool
    clauses: list[Clause]


@dataclass(frozen=True)
class Difference:
    name: str
    # From `line_changes`.
    lines: list[tuple[str, str]]


def rule_rows(corpus: Corpus, rules: Rules, *, before: Rules | None = None) -> list[RuleRow]:
    clauses = all_clauses(corpus, rules)
    old = before or rules
    changed = rules.differences_from(old)
    return [
        RuleRow(
            label=str(field.label),
            value=_display(field, getattr(rules, name)),
            was=_display(field, getattr(old, name)) if name in changed else None,
            is_cited=name in CITED_FOR,
            clauses=[clause for clause in clauses if clause.topic == CITED_FOR.get(name)],
        )
        for name, field in RulesForm.base_fields.items()
    ]


def differences(old: Contents, new: Contents) -> list[Difference]:
    before, after = old.texts, new.texts
    return [
        Difference(name, list(_compare(before.get(name, ""), after.get(name, ""))))
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    ]


def trial(corpus: Corpus, question: str) -> dict[str, Any]:
    """What a buyer would be told, or else the passages that came closest."""
    hits = corpus.search(question)
    return {
        "question": question,
        "answered": bool(hits),
        "hits": hits or corpus.search(question, threshold=0),
        "threshold": THRESHOLD,
    }


def _display(field: forms.Field, value: Any) -> str:
    if isinstance(field, forms.ChoiceField):
        return str(dict(field.widget.choices)[value])
    if value in (None, ()):
        return _("Not set")
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def _compare(before: str, after: str) -> Iterator[tuple[str, str]]:
    old, new = ([line for line in text.split("\n") if line.strip()] for text in (before, after))
    return line_changes(old, new)
