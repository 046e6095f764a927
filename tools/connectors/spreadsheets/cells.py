"""Amounts, times and ids as people and spreadsheets spell them. What is in doubt is refused."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from tools.connectors.spreadsheets.tables import Cell
from tools.errors import InvalidInput

SPREADSHEET_DIGITS = 15
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
SERIAL_DAY = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")
AS_A_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,\xa0\u202f]\d{3})+)(?:\.00?)?")

SIMPLE_AMOUNT = re.compile(r"\d+(?:\.\d\d?)?")
AMOUNT = re.compile(r"([^\d.,(−-]{0,5}?) ?([\d.,][\d.,'’ ]{0,30}?) ?([^\d.,'’ )−-]{0,5})")
# The digits under each decimal mark. India groups in pairs.
NUMBERS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{2,3})*[,'’ ]\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?"),
}
SIGNS = {
    "CNY": ("¥", "元", "RMB", "CN¥"),
    "JPY": ("¥", "円", "JP¥"),
    "EUR": ("€",),
    "GBP": ("£",),
    "TRY": ("₺", "TL"),
    "INR": ("₹", "RS"),
    "KRW": ("₩", "원"),
    "BRL": ("R$",),
}
DOLLAR = re.compile(r"[A-Z]{0,2}\$")

YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?日?(.*)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)(.*)")
CHINESE_CLOCK = re.compile(r"(?:([上下])午)? ?(\d\d?)[:时点](\d\d?)(?:[:分](\d\d?))?[分秒]?")
MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)


def identifier(value: Cell) -> str:
    if isinstance(value, Decimal):
        if value.adjusted() < SPREADSHEET_DIGITS:
            return format(value, "f")
    elif isinstance(value, datetime):
        raise InvalidInput(_("A spreadsheet has turned it into a date. Export the file again."))
    elif not ROUNDED.fullmatch(value):
        number = AS_A_NUMBER.fullmatch(value)
        return re.sub(r"\D", "", number[1]) if number else value
    raise rounded(value)


def rounded(value: Cell) -> InvalidInput:
    return InvalidInput(
        _(
            "A spreadsheet has rounded it to %s, and its last digits are lost. "
            "Export the file again, and import it without saving it in a spreadsheet."
        )
        % value
    )


def not_an_amount(value: Cell) -> InvalidInput:
    return InvalidInput(
        _("“%(amount)s” is not an amount such as 12.50.") % {"amount": str(value)[:40]}
    )


class Spelling:
    """Reads one file's cells. Where 1.234 or 01/02/2027 could be two things, the others decide."""

    def __init__(
        self,
        *,
        amounts: Callable[[], Iterable[Cell]],
        times: Callable[[], Iterable[Cell]],
        day_first: bool | None,
    ) -> None:
        self._amounts, self._times, self._usually_day_first = amounts, times, day_first
        self.doubted_a_date = False

    def amount(self, value: Cell, currency: str) -> Decimal:
        if isinstance(value, Decimal) and value >= 0:
            return value
        text = str(value)
        if SIMPLE_AMOUNT.fullmatch(text):
            return Decimal(text)
        sign, readings = _amount_readings(text)
        # A formula's error, such as #DIV/0!, would pass for a zero in a strange currency.
        if not readings or text.startswith("#"):
            raise not_an_amount(value)
        if not _is_sign_of(sign, currency):
            raise InvalidInput(
                _("“%(amount)s” is not in %(currency)s. Give its currency in a column.")
                % {"amount": text, "currency": currency}
            )
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if self._decimal_mark:
            return readings[self._decimal_mark]
        raise InvalidInput(
            _("“%s” could have decimals or thousands. Write it like 1234.50.") % text
        )

    def time(self, value: Cell) -> datetime:
        if isinstance(value, datetime):
            return value
        text = str(value)
        if SERIAL_DAY.fullmatch(text):
            seconds = round(Decimal(text.replace(",", ".")) * 86400)
            return SPREADSHEET_EPOCH + timedelta(seconds=seconds)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        with suppress(ValueError, OverflowError):
            return self._spelled_time(unicodedata.normalize("NFKC", text[:60]))
        raise InvalidInput(_("“%s” is not a time such as 2027-01-31 14:30.") % text[:40])

    def _spelled_time(self, text: str) -> datetime:
        if match := YEAR_FIRST.fullmatch(text):
            year, month, day, clock = match.groups()
        elif match := YEAR_LAST.fullmatch(text):
            month, _mark, day, year, clock = match.groups()
            day_first = _shows_day_first(match)
            if day_first is None and (int(day) != int(month) or len(year) == 2):
                day_first = self._day_first
                if day_first is None:
                    self.doubted_a_date = True
                    raise InvalidInput(
                        _("“%s” is ambiguous. Say whether the day or the month is first.") % text
                    )
            if day_first:
                day, month = month, day
        elif MONTH_NAME.search(text):
            return _in_words(text)
        else:
            raise ValueError
        text = f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2}"
        clock = clock.strip(" ,T")
        if match := CHINESE_CLOCK.fullmatch(clock):
            half, hour, minute, second = match.groups()
            hours = int(hour) % 12 + 12 * (half == "下") if half else int(hour)
            return datetime.fromisoformat(f"{text} {hours:02}:{minute:0>2}:{second or '':0>2}")
        return _in_words(f"{text} {clock}") if clock else datetime.fromisoformat(text)

    @cached_property
    def _decimal_mark(self) -> str | None:
        texts = {value for value in self._amounts() if isinstance(value, str)}
        readings = (_amount_readings(text)[1] for text in texts)
        marks = {next(iter(each)) for each in readings if len(each) == 1}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _day_first(self) -> bool | None:
        matches = (YEAR_LAST.fullmatch(value) for value in self._times() if isinstance(value, str))
        shown = {_shows_day_first(match) for match in matches if match} - {None}
        if not shown:
            return self._usually_day_first
        return shown.pop() if len(shown) == 1 else None


def _amount_readings(text: str) -> tuple[str, dict[str, Decimal]]:
    """The currency sign, and the amount under each decimal mark that makes sense of it."""
    match = AMOUNT.fullmatch(unicodedata.normalize("NFKC", text[:50]))
    if not match:
        return "", {}
    before, digits, after = match.groups()
    return (before + after).strip().upper(), {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
        for mark, number in NUMBERS.items()
        if number.fullmatch(digits)
    }


def _is_sign_of(sign: str, currency: str) -> bool:
    if sign in ("", currency):
        return True
    return sign in SIGNS[currency] if currency in SIGNS else bool(DOLLAR.fullmatch(sign))


def _shows_day_first(match: re.Match[str]) -> bool | None:
    first, mark, second, year, _clock = match.groups()
    if int(second) > 12:
        return False
    # With a short year, 27/01/05 may as well begin with the year.
    return True if len(year) == 4 and (int(first) > 12 or mark == ".") else None


def _in_words(text: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> object:
        if name and offset is None:
            raise ValueError(f"{name} is the name of more than one time zone.")
        return None if offset is None else timezone(timedelta(seconds=offset))

    # The parser takes GMT+8 to be west of Greenwich, and fills in what the text leaves out.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", " ", text)
    one, other = (
        parser.parse(text, default=datetime.fromisoformat(default), tzinfos=zone)
        for default in ("2000-01-01", "2004-03-02")
    )
    if one != other:
        raise ValueError("It is only a part of a date.")
    return one
