"""Whom a privacy request is about, and which rows are theirs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from tools.errors import InvalidInput
from tools.models import Order, OrderChange, Photo, Proposal, Refund, Ticket

ERASED = "[erased]"
MAX_ID_LENGTH = 254
# Anything shorter, such as the id "7", would be found in text that is not about them.
DISTINCTIVE = re.compile(r"[^\W\d]{2}|.{5}")
# Asked for `buyer_id = ''`, SQLite would take that column's index, and read every guest's rows.
NO_BUYER = ~Q(buyer_id__gt="")


@dataclass(frozen=True)
class Person:
    """It is read before anything is erased, so each app can still tell what was theirs."""

    buyer_id: str
    orders: tuple[Order, ...]
    session_keys: frozenset[str]

    @classmethod
    def known_as(cls, buyer_id: str) -> Self:
        """An e-mail address or a phone number also names the guest who left it."""
        if not (buyer_id.strip() and len(buyer_id) <= MAX_ID_LENGTH and buyer_id.isprintable()):
            raise InvalidInput(_("Give the buyer's id, as the shop sends it."))
        guests = Ticket.objects.filter(buyer_id="", contact__icontains=buyer_id)
        sessions = frozenset(
            session_key
            for session_key, contact in guests.values_list("session_key", "contact")
            if buyer_id.lower() in contact.lower().splitlines()
        )
        return cls(buyer_id, _orders_of(buyer_id), sessions)

    def with_latest_orders(self) -> Self:
        return replace(self, orders=_orders_of(self.buyer_id))

    def with_sessions(self, keys: Iterable[str]) -> Self:
        return replace(self, session_keys=self.session_keys.union(keys))

    @property
    def refunds(self) -> QuerySet[Refund]:
        return Refund.objects.filter(self._asked_by_them)

    @property
    def proposals(self) -> QuerySet[Proposal]:
        return Proposal.objects.filter(self._asked_by_them)

    @property
    def changes(self) -> QuerySet[OrderChange]:
        return OrderChange.objects.filter(proposal__in=self.proposals)

    @property
    def tickets(self) -> QuerySet[Ticket]:
        return Ticket.objects.filter(self._in_their_sessions)

    @property
    def photos(self) -> QuerySet[Photo]:
        return Photo.objects.filter(self._in_their_sessions)

    @cached_property
    def order_keys(self) -> set[str]:
        return {order.key for order in self.orders}

    @cached_property
    def emails(self) -> set[str]:
        given = [self.buyer_id, *(order.email for order in self.orders)]
        return {address.lower() for address in given if "@" in address}

    def is_named_in(self, text: str) -> bool:
        return bool(self._details.search(text))

    def struck_from(self, text: str) -> str:
        return self._details.sub(ERASED, text)

    @cached_property
    def _details(self) -> re.Pattern[str]:
        recipients = (detail for order in self.orders for detail in order.recipient.values())
        details = filter(DISTINCTIVE.search, {self.buyer_id, *self.emails, *recipients})
        either = "|".join(map(re.escape, sorted(details, key=len, reverse=True))) or "(?!)"
        return re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)

    @property
    def _asked_by_them(self) -> Q:
        # The shop can give an order to another buyer, and what was asked before stays the asker's.
        return Q(buyer_id=self.buyer_id) | Q(NO_BUYER, order__in=self.orders)

    @property
    def _in_their_sessions(self) -> Q:
        return Q(buyer_id=self.buyer_id) | Q(session_key__in=self.session_keys)


def _orders_of(buyer_id: str) -> tuple[Order, ...]:
    orders = Order.objects.filter(buyer_id=buyer_id)
    if "@" in buyer_id:
        guests = Order.objects.filter(buyer_id="").alias(address=Lower("email"))
        orders = orders.union(guests.filter(address=Lower(Value(buyer_id))), all=True)
    return tuple(orders.order_by("key"))
