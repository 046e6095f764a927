"""From a table's rows to orders. An order may span rows, and is taken or refused whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_UP, Decimal
from functools import cache
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import ValidationError

from tools import money
from tools.connectors.spreadsheets.cells import (
    SPREADSHEET_DIGITS,
    Spelling,
    identifier,
    not_an_amount,
    rounded,
)
from tools.connectors.spreadsheets.profiles import ALWAYS_REQUIRED, STATUS_FIELDS, Meaning, Profile
from tools.connectors.spreadsheets.tables import Cell, Table, cell, plain
from tools.errors import InvalidInput
from tools.models import OrderStatus
from tools.models.orders import order_key
from tools.order_data import OrderReport
from tools.orders import Record, Refused
from tools.validation import describe

Value = TypeVar("Value")
# A row's number, and its filled cells by field.
Row = tuple[int, dict[str, Cell]]

PLAIN_AMOUNTS = ("discount", "shipping_fee", "tax")
AMOUNTS = ("total", "price", "refunded", "unit_price", "line_paid", *PLAIN_AMOUNTS)
TIMES = ("placed_at", "delivered_at", "updated_at")
ADDRESS = ("address", "address2", "city", "region", "postcode", "country")
# Rows of one order that disagree on these are two orders, or two versions of one.
AGREED = ("part_id", "buyer_id", "total", "refunded", "currency", "status", "payment_status")
# What exports give as the id of everybody who has no account.
NOBODY = ("", "0", "guest", "na", "none")
MONEY_CAME_IN = {Meaning.PAID, Meaning.PART_PAID, Meaning.PART_REFUNDED, Meaning.REFUNDED}
LONG_NUMBER = re.compile(r"[1-9]\d{17,63}")
ANSWERS = {
    **dict.fromkeys(["true", "yes", "y", "1", "是"], True),
    **dict.fromkeys(["false", "no", "n", "0", "否"], False),
}


class RowFault(Exception):
    def __init__(self, row: int, message: str) -> None:
        self.refused = Refused(row, message)


class OrderFile:
    """Iterating gives a record or a refusal for each order, in the file's order."""

    def __init__(self, table: Table, profile: Profile, *, currency: str) -> None:
        self.profile, self.currency = profile, profile.currency or currency
        places = profile.require(table.header)
        self.headers = {field: table.header[index] for field, index in places.items()}
        self.unknown_words: set[str] = set()
        self.spelling = Spelling(
            amounts=lambda: self._cells(AMOUNTS),
            times=lambda: self._cells(TIMES),
            day_first=profile.day_first,
        )
        meanings = profile.meanings()
        self.meaning = cache(lambda word: meanings.get(plain(word)))
        self._orders: dict[str | int, list[tuple[int, Sequence[Cell]]]] = {}
        self._refused: dict[str | int, Refused] = {}
        self._group(table, places)
        self._refuse_zeroed_numbers()

    def __len__(self) -> int:
        return len(self._orders)

    def __iter__(self) -> Iterator[Record | Refused]:
        for key, numbered in self._orders.items():
            rows = [
                (number, {name: v for name, v in zip(self.headers, row, strict=True) if v != ""})
                for number, row in _without_repeats(numbered)
            ]
            try:
                yield self._refused.get(key) or _Reading(self, rows).record()
            except RowFault as fault:
                yield fault.refused
            except ValidationError as error:
                yield Refused(rows[0][0], describe(error))

    def _group(self, table: Table, places: dict[str, int]) -> None:
        width, indexes = len(table.header), list(places.values())
        for number, row in table.rows:
            row = [*row, *[""] * (width - len(row))] if len(row) < width else row
            key: str | int
            try:
                key = order_key(identifier(cell(row[places["order_id"]]))) or number
            except InvalidInput:
                key = number
            cells = tuple([cell(row[index]) for index in indexes])
            self._orders.setdefault(key, []).append((number, cells))
            if any(cell(value) != "" for value in row[width:]):
                message = _("It has more cells than the header. Look for a stray separator.")
                self._refused.setdefault(key, Refused(number, message))

    def _refuse_zeroed_numbers(self) -> None:
        """A spreadsheet may also write the digits that it lost as zeros, in every long number."""
        long = [k for k in self._orders if isinstance(k, str) and LONG_NUMBER.fullmatch(k)]
        if not any(int(key[SPREADSHEET_DIGITS:]) for key in long):
            for key in long:
                message = f"{self.headers['order_id']}: {rounded(key)}"
                self._refused[key] = Refused(self._orders[key][0][0], message)

    def _cells(self, fields: Sequence[str]) -> Iterator[Cell]:
        indexes = [index for index, field in enumerate(self.headers) if field in fields]
        return (row[i] for rows in self._orders.values() for _n, row in rows for i in indexes)


def _without_repeats(rows: list[tuple[int, Sequence[Cell]]]) -> list[tuple[int, Sequence[Cell]]]:
    """Exports that were pasted together can hold the same order twice."""
    cells = [row for _number, row in rows]
    if cells[0] in cells[1:]:
        length = cells.index(cells[0], 1)
        if cells == cells[:length] * (len(cells) // length):
            return rows[:length]
    return rows


class _Reading:
    """One order's rows. A field of the order comes from the first row that gives it."""

    def __init__(self, file: OrderFile, rows: list[Row]) -> None:
        self.file, self.rows, self.warnings = file, rows, list[str]()
        self.first = rows[0]
        if len(rows) > 1:
            self.first = (rows[0][0], {k: v for _n, row in reversed(rows) for k, v in row.items()})
        self.currency = file.currency

    def record(self) -> Record:
        number, cells = self.first
        for field in ALWAYS_REQUIRED:
            if field not in cells:
                raise self._fault(number, field, _("It is empty."))
        order_id = self._read("order_id", identifier)
        given_currency = self._read("currency", lambda code: money.known_currency(str(code)))
        self.currency = given_currency or self.currency
        self._require_agreement()

        fields: dict[str, Any] = {name: self._amount(name) for name in PLAIN_AMOUNTS}
        fields |= {name: self._read(name, self.file.spelling.time) for name in TIMES}
        fields |= self._payment()
        email = str(cells.get("email", "")).lower()
        fields |= {
            "currency": given_currency or self.file.profile.currency,
            "buyer_id": self._buyer(email),
            "email": email,
            "note": str(cells.get("note", ""))[:5000],
            "payment_reference": self._reference("payment_reference"),
            "recipient": {
                "name": str(cells.get("name", "")),
                "phone": self._reference("phone"),
                "address": ", ".join([str(cells[part]) for part in ADDRESS if part in cells]),
            },
            "shipments": self._shipments(),
            **self._goods(fields["total"] - (fields["shipping_fee"] or 0)),
        }
        report = OrderReport.model_validate({k: v for k, v in fields.items() if v is not None})
        return Record(str(order_id), report, number, tuple(self.warnings))

    def _require_agreement(self) -> None:
        for number, row in self.rows[1:]:
            for field in AGREED:
                if field in row and row[field] != self.first[1][field]:
                    problem = _("It differs from row %d, which is of the same order.")
                    raise self._fault(number, field, problem % self.first[0])

    def _buyer(self, email: str) -> str:
        buyer_id = self._read("buyer_id", identifier) or ""
        # Many people share a name such as "t**8", which a marketplace has starred out.
        if "**" in buyer_id:
            return ""
        if buyer_id.casefold().replace("/", "").strip("-") not in NOBODY:
            return buyer_id
        return email if self.file.profile.email_is_buyer else ""

    def _payment(self) -> dict[str, Any]:
        said = {self._read(field, self._meaning) for field in STATUS_FIELDS}
        cells = self.first[1]
        total, refunded = (
            self._amount("total") or Decimal(0),
            self._amount("refunded") or Decimal(0),
        )
        price = self._amount("price")
        if (price is not None and total + refunded <= price) or not total:
            # Taobao takes refunds off what it shows as paid.
            total += refunded
        elif refunded and price is None and (missing := self.file.profile.columns.get("price")):
            problem = _("Without %s, its refund may be taken off twice. Export that column too.")
            self.warnings.append(problem % missing[0])
        if Meaning.PART_PAID in said:
            outstanding = self._amount("outstanding")
            if outstanding is None:
                raise RowFault(self.first[0], _("It is paid in part, and does not say how much."))
            total = max(total - outstanding, Decimal(0))
        if Meaning.REFUNDED in said:
            refunded = refunded or total
        if Meaning.PART_REFUNDED in said and not refunded:
            raise RowFault(self.first[0], _("It is refunded in part, and does not say how much."))

        paid = bool(said & MONEY_CAME_IN)
        if Meaning.CANCELLED in said or "cancelled_at" in cells:
            status = OrderStatus.CANCELLED
            total = Decimal(0) if Meaning.UNPAID in said else total
        elif Meaning.UNPAID in said:
            status, total = OrderStatus.UNPAID, total or price or total
        elif Meaning.DELIVERED in said:
            status = OrderStatus.DELIVERED
        elif Meaning.SHIPPED in said:
            status = OrderStatus.DELIVERED if "delivered_at" in cells else OrderStatus.SHIPPED
        elif paid:
            status = OrderStatus.PAID
        else:
            raise RowFault(self.first[0], _("It has no status that says whether it is paid."))
        return {"status": status, "total": total, "refunded_in_all": refunded, "was_paid": paid}

    def _meaning(self, word: Cell) -> Meaning:
        if meaning := self.file.meaning(str(word)):
            return meaning
        self.file.unknown_words.add(str(word)[:100])
        raise InvalidInput(_("“%s” is not a known status.") % str(word)[:100])

    def _goods(self, cost: Decimal) -> dict[str, Any]:
        rows = [row for row in self.rows if "title" in row[1] or "sku" in row[1]]
        if not rows:
            return {}
        lines = [self._line(row) for row in rows]
        if all("unit_price" in cells for _number, cells in rows):
            if any("paid" in line for line in lines):
                lines = [{"paid": x["unit_price"] * x["quantity"]} | x for x in lines]
            return {"lines": lines}
        # Without prices, only units of a single product can be told apart in value.
        title = ", ".join([line["title"] or line["sku"] for line in lines])
        kinds = rows[0][1].get("kinds")
        several = len(lines) > 1 or (str(kinds) != "1" if kinds else re.search("[,，]", title))
        line = {"quantity": 1} if several else lines[0]
        returnable = all(each["returnable"] for each in lines)
        cent = money.to_decimal(1, self.currency)
        unit_price = (max(cost, Decimal(0)) / line["quantity"]).quantize(cent, ROUND_UP)
        line = line | {"title": title[:500], "unit_price": unit_price, "returnable": returnable}
        return {"lines": [line], "lines_estimated": True}

    def _line(self, row: Row) -> dict[str, Any]:
        cells = row[1]
        quantity = self._read("quantity", self._count, row) or 1
        line = {
            "sku": str(cells.get("sku", "")),
            "title": str(cells.get("title", ""))[:500],
            "quantity": quantity,
            "unit_price": (unit_price := self._amount("unit_price", row)),
            "returnable": self._read("returnable", _yes_or_no, row) is not False,
        }
        if (paid := self._amount("line_paid", row)) is not None:
            line["paid"] = paid
        elif unit_price and (discount := self._amount("line_discount", row)):
            line["paid"] = max(unit_price * quantity - discount, Decimal(0))
        return line

    def _count(self, value: Cell) -> int:
        count = self.file.spelling.amount(value, self.currency)
        if count < 1 or count != int(count):
            raise InvalidInput(_("“%s” is not a whole number above zero.") % value)
        return int(count)

    def _shipments(self) -> list[dict[str, str]]:
        carriers = {
            tracking.strip().removeprefix("No:"): str(row[1].get("carrier", ""))
            for row in self.rows
            if "tracking_number" in row[1]
            for tracking in re.split("[,;，；]", self._reference("tracking_number", row))
        }
        return [{"carrier": by, "tracking_number": n} for n, by in carriers.items() if n]

    def _reference(self, field: str, row: Row | None = None) -> str:
        """A number that the order can do without. If it was rounded, it is left out."""
        try:
            return self._read(field, identifier, row) or ""
        except RowFault:
            problem = _("%s: a spreadsheet has changed it, so it was left out.")
            self.warnings.append(problem % self.file.headers[field])
            return ""

    def _amount(self, field: str, row: Row | None = None) -> Decimal | None:
        return self._read(field, self._within_range, row)

    def _within_range(self, value: Cell) -> Decimal:
        if (amount := self.file.spelling.amount(value, self.currency)) >= money.MAX_AMOUNT:
            raise not_an_amount(value)
        return amount

    def _read(
        self,
        field: str,
        parse: Callable[[Cell], Value],
        row: Row | None = None,
    ) -> Value | None:
        number, cells = row or self.first
        try:
            return parse(cells[field]) if field in cells else None
        except InvalidInput as error:
            raise self._fault(number, field, str(error)) from error

    def _fault(self, number: int, field: str, problem: str) -> RowFault:
        return RowFault(number, f"{self.file.headers[field]}: {problem}")


def _yes_or_no(value: Cell) -> bool:
    if (answer := ANSWERS.get(str(value).lower())) is None:
        raise InvalidInput(_("“%s” is neither yes nor no.") % str(value)[:40])
    return answer
