"""A request's reason and a new address, from the buyer's own words."""

from collections.abc import Sequence

from conversations.understanding.terms import Terms, read_terms
from tools.models import ReasonCode

REASONS = (
    ReasonCode.WRONG_ITEM,
    ReasonCode.QUALITY,
    ReasonCode.NOT_RECEIVED,
    ReasonCode.CHANGED_MIND,
)
SHORTEST_ADDRESS = 6


def reason_given(said: Sequence[str]) -> tuple[str, ReasonCode | None]:
    """The latest message that gives a reason, with its code, or else the first message."""
    given = (
        (text, code) for text in said[::-1] for code in REASONS if read_terms(text).affirms(code)
    )
    return next(given, (said[0], None))


def new_address(terms: Terms, *, expected: bool = False) -> str:
    """The address as written. It may be the whole message only if it was `expected`."""
    row = terms.row
    named_at = max((i for i, term in enumerate(row) if term.is_a("address")), default=-1)
    starts = [i + 1 for i, term in enumerate(row) if term.is_a("leads_to_address") and i > named_at]
    houses = [span.start for span in terms.private if span.kind == "address"]
    if houses:
        house = next((i for i, term in enumerate(row) if term.end > houses[-1]), 0)
        starts = [start for start in starts if start <= house][-1:]
        starts = starts or [named_at + 1 if expected and named_at < house else house]
    elif expected:
        starts = [*(start for start in starts if start <= named_at + 4), named_at + 1]
    return next(filter(None, (_address_from(terms, start) for start in starts[:3])), "")


def _address_from(terms: Terms, start: int) -> str:
    while start < len(terms.row) and _leads_in(terms, start):
        start += 1
    # What follows "for order A1" is no part of the address.
    orders = (i for i in range(start, len(terms.row)) if terms[i].is_a("order"))
    end = next((i for i in orders if terms[i].key != "单"), len(terms.row))
    while end > start and (terms[end - 1].is_a("pause", "sign_off") or terms[end - 1].key == "for"):
        end -= 1
    row = terms.row[start:end]
    if not row or not any(not term.kinds for term in row):
        return ""
    address = terms.written(row[0], row[-1])
    numbered = any(term.is_a("figure") and len(term.key) <= 6 for term in row)
    places = sum(term.is_a("place") for term in row)
    plausible = places + numbered >= 2 or (numbered and sum(not t.kinds for t in row) >= 2)
    return address if plausible and len(address) >= SHORTEST_ADDRESS else ""


def _leads_in(terms: Terms, index: int) -> bool:
    """True of the first word of "no, 5 Long Road", and false of that of "No. 5 Long Road"."""
    interjects = terms[index].is_a("yes", "no", "correction") and terms[index + 1].key == ","
    return interjects or terms[index].is_a("pause") or terms[index].key == ":"
