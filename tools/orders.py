"""Taking in what the shop's system says about orders: by API, from a file or by webhook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from tools import bulk, money, order_merging, reported_refunds
from tools.changes import settle_changes
from tools.errors import InvalidInput
from tools.models import ChangeStatus, Order, OrderChange, OrderStatus, Shop
from tools.models.orders import order_key
from tools.order_data import AMOUNT_COLUMNS, OrderData, OrderReport
from tools.privacy.keeping_out import ErasedBuyers
from tools.refunds import hold_for_reported_refund, hold_for_stated_refund, recheck_refunds
from tools.shops import lock_shop

MAX_NUMBER_LENGTH = 64
# Each batch is a transaction, and on SQLite every chat turn waits for it.
BATCH_SIZE = 200
PERSONAL = ("buyer_id", "email", "recipient", "note")


class Upserted(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Record:
    """One order as a source gives it. `row` is its place there."""

    order_id: str
    data: OrderData
    row: int = 1
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refused:
    row: int
    message: str


@dataclass(frozen=True)
class Stored:
    row: int
    order: Order
    outcome: Upserted
    changed: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # The shop reports money paid back that we had not heard of, and that is not certainly ours.
    refund_reported: bool = False
    # By API, which leaves our refunds out, it states its own anew or changes what they leave.
    refund_stated: bool = False


def checked_key(order_id: str) -> str:
    key = order_key(order_id)
    if not key or not key.isprintable() or max(len(key), len(order_id)) > MAX_NUMBER_LENGTH:
        raise InvalidInput(_("An order number has 1 to 64 printable characters."))
    return key


def upsert_order(*, shop: Shop, order_id: str, data: OrderData) -> tuple[Order, Upserted]:
    """Store the shop's word. It is never refused for what our refunds have reserved."""
    [result] = upsert_orders(shop=shop, records=[Record(order_id, data)])
    if isinstance(result, Refused):
        raise InvalidInput(result.message)
    return result.order, result.outcome


def upsert_orders(
    *, shop: Shop, records: Iterable[Record | Refused], dry_run: bool = False
) -> Iterator[Stored | Refused]:
    """Store orders a batch at a time, and give each one's result in turn."""
    remaining = iter(records)
    while batch := list(islice(remaining, BATCH_SIZE)):
        if dry_run:
            yield from _apply(shop, batch, _held_orders(shop, batch, lock=False))
        else:
            yield from _store(shop, batch)


def admit_person(order: Order, data: OrderData, columns: dict[str, Any]) -> dict[str, Any]:
    """Every source's `PERSONAL` columns pass here. Only the API gives an order to another buyer."""
    same_buyer = not order.buyer_id or data.buyer_id in ("", order.buyer_id)
    if same_buyer or not isinstance(data, OrderReport):
        return columns
    return {name: value for name, value in columns.items() if name not in PERSONAL}


@transaction.atomic
def _store(shop: Shop, batch: Sequence[Record | Refused]) -> list[Stored | Refused]:
    # So another batch, or an erasure, comes wholly before or wholly after this one.
    lock_shop(shop)
    results = _apply(shop, batch, _held_orders(shop, batch, lock=True))
    stored = [result for result in results if isinstance(result, Stored)]
    updates = [each for each in stored if each.outcome == Upserted.UPDATED and each.order.pk]
    _insert(shop, [each.order for each in stored if each.outcome == Upserted.CREATED])
    if not updates:
        return results

    orders = {each.order.pk: each.order for each in updates}
    columns = {"ceiling", *(name for each in updates for name in each.changed)}
    bulk.update_rows(Order, orders.values(), columns)
    requests = OrderChange.objects.of(shop).filter(order__in=orders, status=ChangeStatus.REQUESTED)
    asked = set(requests.values_list("order_id", flat=True))
    for each in updates:
        if each.order.pk in asked:
            settle_changes(each.order)
        if each.refund_reported:
            hold_for_reported_refund(each.order)
        elif each.refund_stated:
            hold_for_stated_refund(each.order)
        recheck_refunds(each.order)
    return results


def _insert(shop: Shop, orders: Sequence[Order]) -> None:
    if not orders:
        return
    bulk.insert_rows(Order, orders)
    inserted = Order.objects.of(shop).filter(key__in=[order.key for order in orders])
    ids = dict(inserted.values_list("key", "pk"))
    for order in orders:
        order.pk, order._state.adding, order._state.db = ids[order.key], False, inserted.db


def _held_orders(shop: Shop, batch: Sequence[Record | Refused], *, lock: bool) -> dict[str, Order]:
    keys = [order_key(each.order_id) for each in batch if isinstance(each, Record)]
    orders = Order.objects.of(shop).filter(key__in=filter(str.isprintable, keys)).order_by("key")
    return {
        order.key: order for order in (orders.select_for_update(no_key=True) if lock else orders)
    }


def _apply(
    shop: Shop, batch: Sequence[Record | Refused], held: dict[str, Order]
) -> list[Stored | Refused]:
    """Change the orders in memory only."""
    results: list[Stored | Refused] = []
    erased = ErasedBuyers(shop, (each.data for each in batch if isinstance(each, Record)))
    for record in batch:
        if isinstance(record, Refused):
            results.append(record)
            continue
        try:
            key = checked_key(record.order_id)
            order = held.get(key)
            currency = money.known_currency(record.data.currency or (order or shop).currency)
            columns = record.data.columns(shop=shop, currency=currency)
            if order:
                order.shop = shop
                result = _update(order, record, columns, erased)
            else:
                order = Order(shop=shop, key=key, number=record.order_id.strip())
                result = _create(order, record, columns, erased)
        except InvalidInput as error:
            results.append(Refused(record.row, str(error)))
        else:
            held[key] = order
            results.append(result)
    return results


def _create(order: Order, record: Record, columns: dict[str, Any], erased: ErasedBuyers) -> Stored:
    if isinstance(report := record.data, OrderReport):
        columns["reported_refunds"] = order_merging.refunds_reported(order, report, [], columns)
    _assign(order, erased.left_out_of(order, admit_person(order, record.data, columns)))
    return Stored(record.row, order, Upserted.CREATED, warnings=record.warnings)


def _update(order: Order, record: Record, columns: dict[str, Any], erased: ErasedBuyers) -> Stored:
    warnings = record.warnings
    stated_at = columns.get("updated_at")
    if stated_at and order.updated_at and stated_at < order.updated_at:
        return Stored(record.row, order, Upserted.UNCHANGED, warnings=warnings)
    columns = admit_person(order, record.data, columns)
    if isinstance(report := record.data, OrderReport):
        if order.buyer_id and report.buyer_id not in ("", order.buyer_id):
            warnings += (_("Order %s belongs to another buyer, who keeps it.") % order.number,)
        columns = order_merging.merged_columns(order, report, columns)
    columns = erased.left_out_of(order, columns)
    columns["updated_at"] = stated_at or order.updated_at
    changed = {name: value for name, value in columns.items() if getattr(order, name) != value}
    if not changed:
        return Stored(record.row, order, Upserted.UNCHANGED, warnings=warnings)

    if "status" in changed:
        unpaid = (order.status, changed["status"]) == (OrderStatus.UNPAID, OrderStatus.CANCELLED)
        unpaid &= not (isinstance(report, OrderReport) and report.was_paid)
        if unpaid != order.cancelled_unpaid:
            changed["cancelled_unpaid"] = unpaid
    if "currency" in changed:
        _require_restated_amounts(order, columns)
        changed.setdefault("reported_refunds", columns.get("reported_refunds", []))
    before = {name: getattr(order, name) for name in reported_refunds.COUNTED_COLUMNS}
    _assign(order, changed)
    recounted = [name for name, value in before.items() if getattr(order, name) != value]
    risen = sum(getattr(order, name) for name in before) > sum(before.values())
    return Stored(
        record.row,
        order,
        Upserted.UPDATED,
        changed=(*changed, *recounted),
        warnings=warnings,
        refund_reported=risen and "reported_refunds" in changed,
        refund_stated=bool(order.refunded_stated and changed.keys() & {"refunded_stated", "total"}),
    )


def _assign(order: Order, columns: dict[str, Any]) -> None:
    for name, value in columns.items():
        setattr(order, name, value)
    order.ceiling = max(order.total, order.reserved)
    reported_refunds.recount(order)


def _require_restated_amounts(order: Order, columns: dict[str, Any]) -> None:
    """A figure kept from the old currency would be another sum in the new one."""
    held = {**AMOUNT_COLUMNS, "lines": "lines"}.items()
    kept = [name for name, column in held if getattr(order, column) and column not in columns]
    if order.reported_refunds and not {"reported_refunds", "refunded_stated"} & columns.keys():
        kept.append("refunded")
    if kept:
        raise InvalidInput(_("With a new currency, give these again: %s.") % ", ".join(kept))
