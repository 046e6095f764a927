"""Sorts tool results into facts, by the order that they are about."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from conversations.grounding.evidence import Evidence, Records
from conversations.grounding.figures.reading import Key, code_key, read_figures
from conversations.grounding.figures.vocabulary import DAY
from conversations.grounding.wording import plain, stems

_DECIMAL = re.compile(r"-?\d{1,15}(?:\.\d{1,4})?", re.ASCII)
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)[\d:.+\-Z]*)?", re.ASCII)
_CODE_FIELDS = ("id", "number", "sku", "reference")
# These have an order_id and a status too, but the status is their own.
_NOT_ORDERS = ("refund", "refunds", "change", "changes", "proposal", "ticket")
_ORDER_STATUSES = ("unpaid", "paid", "shipped", "delivered", "cancelled")
_STATUS_BY_REFUSAL = {
    "unpaid": "unpaid",
    "cancel_first": "paid",
    "too_late": "delivered",
    "already_cancelled": "cancelled",
}
_SAME_FIELD = {"delivered_on": "delivered_at", "shipping": "shipping_fee", "refundable": "amount"}


class Subject:
    """What the results say about one order, or about nothing in particular."""

    def __init__(self) -> None:
        self.keys: set[Key] = set()
        self.status: str | None = None
        self.currencies: set[str] = set()
        self.amounts: dict[str, list[Decimal]] = {}
        self.dates: dict[str, list[date]] = {}
        self.lines: list[tuple[Decimal, int]] = []
        self.prices: dict[str, Decimal] = {}
        self.texts: dict[str, list[str]] = {}

    def knows(self, key: Key) -> bool:
        return key in self.keys or key in self.written

    @cached_property
    def written(self) -> frozenset[Key]:
        """The figures within titles, tracking events and the like."""
        return frozenset().union(*(keys_in(t) for texts in self.texts.values() for t in texts))

    @cached_property
    def wording(self) -> str:
        return "\n".join(text for texts in self.texts.values() for text in texts).lower()

    @cached_property
    def goods(self) -> frozenset[str]:
        return stems(" ".join(self.texts.get("title", [])).lower())

    def note(self, field: str, value: Any) -> None:
        if isinstance(value, bool) or value is None:
            return
        if isinstance(value, int) and not field.endswith(_CODE_FIELDS):
            self._note_integer(field, value)
            return
        text, field = str(value), _SAME_FIELD.get(field, field)
        if field == "currency":
            self.currencies.add(text.upper())
        elif field.endswith(_CODE_FIELDS):
            self.keys.add(code_key(text))
        elif _DECIMAL.fullmatch(text):
            self.amounts.setdefault(field, []).append(abs(Decimal(text)))
            self.keys.add(("amount", abs(Decimal(text))))
        elif moment := _MOMENT.fullmatch(text):
            self._note_moment(field, moment)
        else:
            self.texts.setdefault(field, []).append(text)

    def _note_integer(self, field: str, value: int) -> None:
        if "days" in field or "hours" in field:
            minutes = value * (DAY if "days" in field else 60)
            self.keys.update(implied_keys(("period", minutes, minutes, False)))
        else:
            self.keys.add(("count", value))

    def _note_moment(self, field: str, moment: re.Match[str]) -> None:
        try:
            day = date.fromisoformat(moment[1])
        except ValueError:
            return
        self.dates.setdefault(field, []).append(day)
        self.keys.update(date_keys(day))
        if moment[2]:
            self.keys.update(implied_keys(("time", int(moment[2]), int(moment[3]))))


class Facts:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.general = Subject()
        self.orders: dict[Key, Subject] = {}
        self.passages: dict[str, str] = {}
        # How many there are of each product that was looked up.
        self.stock: list[int] = []
        for tool, data in evidence.results:
            if tool == "check_stock":
                self.stock += [item["quantity"] for item in data.get("items", ())]
            self._read(data, "", self.general)

    @cached_property
    def records(self) -> Records:
        return self.evidence.records()

    @cached_property
    def handed_off(self) -> bool:
        return any("ticket_id" in data for _, data in self.evidence.results)

    @cached_property
    def refused(self) -> bool:
        return any(data.get("error") == "not_eligible" for _, data in self.evidence.results)

    @cached_property
    def quotes(self) -> list[Decimal]:
        results = self.evidence.results
        return [
            Decimal(d["amount"]) for tool, d in results if tool == "quote_refund" and "amount" in d
        ]

    @cached_property
    def titles(self) -> str:
        """The passages' documents and headings."""
        return " ".join(
            f"{id} {text.splitlines()[0]}" for id, text in self.passages.items()
        ).lower()

    @cached_property
    def in_passages(self) -> frozenset[Key]:
        return frozenset().union(*map(keys_in, self.passages.values()))

    def subjects(self, orders: Iterable[Key] = ()) -> list[Subject]:
        """The subjects that bear on some orders, or all of them if none of those is known."""
        named = [self.orders[order] for order in orders if order in self.orders]
        return [*(named or self.orders.values()), self.general]

    def about(self, order: Key | None) -> list[Subject]:
        """One order's subject if it was looked up, or every order's if none is given."""
        if order is None:
            return list(self.orders.values())
        return [self.orders[order]] if order in self.orders else []

    def _read(self, value: Any, field: str, subject: Subject) -> None:
        if isinstance(value, (list, tuple)):
            subject.keys.add(("count", len(value)))
            for item in value:
                self._read(item, field, subject)
        elif not isinstance(value, dict):
            subject.note(field, value)
        elif "document" in value and "text" in value:
            self.passages[value["id"]] = f"{value.get('heading', '')}\n{value['text']}"
        else:
            subject = self._subject_of(value, field, subject)
            for name, item in value.items():
                self._read(item, name, subject)

    def _subject_of(self, data: Mapping[str, Any], field: str, subject: Subject) -> Subject:
        if data.get("order_id"):
            subject = self.orders.setdefault(code_key(str(data["order_id"])), Subject())
        if field not in _NOT_ORDERS and data.get("status") in _ORDER_STATUSES:
            subject.status = data["status"]
        elif "error" in data:
            subject.status = _STATUS_BY_REFUSAL.get(data.get("reason", ""), subject.status)
        if _DECIMAL.fullmatch(str(data.get("unit_price"))):
            subject.lines.append((Decimal(data["unit_price"]), int(data.get("quantity", 1))))
            subject.prices[str(data.get("title", "")).lower()] = Decimal(data["unit_price"])
        elif _DECIMAL.fullmatch(str(data.get("value"))) and data.get("quantity"):
            subject.keys.add(("amount", Decimal(data["value"]) / data["quantity"]))
        return subject


# Passages and earlier replies come back turn after turn.
@lru_cache(maxsize=512)
def keys_in(text: str) -> frozenset[Key]:
    """Every figure that a trusted text backs."""
    keys = set()
    for figure in read_figures(plain(text)):
        # A bare "7" in a policy does not back a refund of 7.00.
        for reading in figure.readings[:1] if figure.kind == "other" else figure.readings:
            keys.update(implied_keys(reading))
    return frozenset(keys)


def implied_keys(key: Key) -> list[Key]:
    """A fact, and the vaguer things that are true because of it."""
    match key:
        case ("date", _, month, day):
            return [key, ("date", None, month, day), ("date", None, None, day)]
        case ("time", hour, minute):
            return [("time", h, m) for h in (hour, hour % 12) for m in (minute, None)]
        case ("period", low, high, working):
            spans = ((low, high), (high, high))
            kinds = (True, False) if working else (False, None)
            return [("period", *span, kind) for span in spans for kind in kinds]
    return [key]


def date_keys(day: date) -> list[Key]:
    return implied_keys(("date", day.year, day.month, day.day))
