"""Which orders a message points at: by number, by product, or by their place in a list."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from conversations.focus import Focus
from conversations.understanding.figures import bare_sums, order_numbers, written_out
from conversations.understanding.products import mentions
from conversations.understanding.terms import Terms
from tools.access import RECENT_ORDERS
from tools.facts import Facts
from tools.registry import ToolContext

JOINED = re.compile(r"\w[./]\d", re.ASCII)
ORDINALS = ("first", "second", "third", "fourth", "fifth")
POINTERS = (*ORDINALS, "latest", "the_other", "another", "discussed", "last_time")


class Reference(NamedTuple):
    """With no `order_ids`, the buyer means one of the `candidates`, or else any order."""

    order_ids: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    by_product: bool = False


class Orders:
    """A buyer's orders as a message may refer to them."""

    def __init__(
        self, message: Terms, focus: Focus, ctx: ToolContext, last_time: Callable[[], list[str]]
    ) -> None:
        """`last_time` gives the orders of the buyer's previous conversation."""
        self.focus, self.ctx, self.last_time = focus, ctx, last_time
        # Found in the whole message, because one half of it may hold a sum and no order.
        self.sums = bare_sums(message)
        self.known = [*focus.order_ids, *focus.listed]
        self.just_listed = [number for number in focus.listed if number in focus.buttons]

    @cached_property
    def recent(self) -> dict[str, list[Facts]]:
        newest_first = self.ctx.orders().order_by("-placed_at")
        return dict(newest_first.values_list("number", "lines")[:RECENT_ORDERS])

    def referred_to(self, terms: Terms) -> Reference | None:
        """None if the message points at no order, not even vaguely."""
        numbers = [
            number
            for number in order_numbers(terms, known=self.known)
            if number not in self.sums or number in self.recent
        ]
        if self._may_hide_a_number(terms, found=bool(numbers)):
            numbers = written_out(terms, self.recent) or numbers
        if numbers:
            return Reference(tuple(numbers))
        if (place := self._place_in_list(terms)) is not None:
            return Reference(tuple(self.focus.listed[place : place + 1]))
        if by_product := self._by_product(terms):
            return by_product
        if terms.has("discussed") and (terms.has("last_time") or not self.focus.order_id):
            return _one_of(self.last_time())
        if terms.has("latest"):
            return Reference(tuple(self.just_listed[::-1] or self.recent)[:1])
        if terms.has("the_other", "another") and self.focus.order_id:
            return self._other(definite=terms.has("the_other"))
        return None

    def under_discussion(self, terms: Terms) -> Reference:
        """What a message that points at no order is about."""
        # "Where is my blender?" is about no order in which the blender was not found.
        names_goods = any(
            term.is_a("mine") and not terms[index + 1].kinds for index, term in enumerate(terms.row)
        )
        if self.focus.asked == "order" or (names_goods and not terms.has("this")):
            return Reference()
        return Reference(tuple(self.focus.order_ids[:1]))

    def _may_hide_a_number(self, terms: Terms, *, found: bool) -> bool:
        """Only then are the buyer's own order numbers worth a query."""
        if found:
            return bool(JOINED.search(terms.text))
        return terms.has("figure") or bool(terms.own_words())

    def _place_in_list(self, terms: Terms) -> int | None:
        figures = [term.key for term in terms.row if term.is_a("figure")]
        if self.just_listed and len(figures) == 1 and terms.only("figure", "order"):
            places = [str(place + 1) for place in range(len(self.focus.listed))]
            return places.index(figures[0]) if figures[0] in places else None
        return next((place for place, kind in enumerate(ORDINALS) if terms.has(kind)), None)

    def _by_product(self, terms: Terms) -> Reference | None:
        if not terms.own_words():
            return None
        lines = [line | {"order": number} for number, its in self.recent.items() for line in its]
        fitting = list(dict.fromkeys(found.line["order"] for found in mentions(terms, lines)))
        if self.just_listed:
            fitting = [number for number in fitting if number in self.just_listed] or fitting
        elif self.focus.order_id in fitting and not terms.has("the_other", "another"):
            fitting = [self.focus.order_id]
        if terms.has("latest"):
            fitting = [number for number in self.recent if number in fitting][:1]
        return _one_of(fitting)._replace(by_product=True) if fitting else None

    def _other(self, *, definite: bool) -> Reference:
        discussed = self.focus.order_ids
        if definite and len(discussed) == 2:
            return Reference((discussed[1],))
        pair = definite and len(self.focus.listed) == 2 and discussed[0] in self.focus.listed
        among = self.focus.listed if pair else self.recent
        return _one_of([number for number in among if number != discussed[0]])


def _one_of(numbers: list[str]) -> Reference:
    return Reference(tuple(numbers)) if len(numbers) == 1 else Reference((), tuple(numbers))
