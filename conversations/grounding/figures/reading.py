"""Reads the figures in plain text. Replies and evidence are read by the same code."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from conversations.grounding.figures.vocabulary import CURRENCIES, DAY, MONTHS, UNIT_MINUTES
from conversations.grounding.wording import any_of

Key = tuple[Any, ...]


class Figure(NamedTuple):
    """`readings` are what the words may mean, such as both 1 May and 5 January for "1/5"."""

    kind: str
    start: int
    end: int
    readings: tuple[Key, ...]
    currencies: str = ""


_N = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,12})(?:\.\d{1,4})?"
_MONTH = any_of(MONTHS)
_TO = r"[ ]?(?:-|~|to|or|and|至|到)[ ]?"
_UNIT = rf"(?:(?:more|full|calendar)[ -])?{any_of(UNIT_MINUTES)}"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NTH = r"(?:st|nd|rd|th)"
_YEAR = r"(?:19|20)\d\d"
_END = r"(?![\d]|[.,:]\d)"

# Each is tried, in this order, where a number starts. What stands before the number (a currency
# sign, a month) is looked up separately, so that text without digits costs one quick scan.
_SHAPES = re.compile(
    rf"""
      (?P<iso> (?P<iso_y>{_YEAR}) [ ]?[-/.年][ ]? (?P<iso_m>1[0-2]|0?[1-9]) [ ]?[-/.月][ ]?
        (?P<iso_d>{_DAY}) (?![\d]|-\d{{3}}) (?:[ ]?[日号]|t(?=\d))? )
    | (?P<zh_date> (?P<zh_m>1[0-2]|0?[1-9]) [ ]?月[ ]? (?P<zh_d>{_DAY}) (?!\d) (?:[ ]?[日号])? )
    | (?P<day_month> (?P<dm_d>{_DAY}) {_NTH}? [ -](?:of[ ])? (?P<dm_m>{_MONTH})
        (?![ ](?:be|not|take|have|\d\d?\b)) (?:[.,]{{0,2}}[ -](?P<dm_y>{_YEAR}){_END})? )
    | (?P<time> (?P<hour>2[0-4]|[01]?\d)
        (?: :(?P<minute>[0-5]\d) (?::\d\d(?:\.\d{{1,6}})?)? (?:\+\d\d:\d\d)? (?!\d)
          | [ ]?[点时](?!间) (?:[ ]?(?P<zh_minute>[0-5]?\d(?!\d)|半)[ ]?分?)? | (?=[ ]?[ap]\.?m\b) )
        (?:[ ]?(?P<half>[ap])\.?m\b)? )
    | (?P<period> (?P<low>\d{{1,4}}(?:\.\d)?) (?:(?:[ ]?(?:天|个工作日))?{_TO}(?P<high>\d{{1,4}}))?
        \)?[ -]?(?:个[ ]?)? (?P<unit>{_UNIT}|日(?=[内后]|[之以]内|无理由)) )
    | (?P<slashed> (?P<first>{_DAY}) (?:/|-(?=\d\d\b)(?<=0\d-)|[.-](?=\d\d?[.-]{_YEAR}))
        (?P<second>{_DAY}) (?:[/.-](?P<slashed_y>{_YEAR}|\d\d))? (?![\d/]|-\d) )
    | (?P<day> (?P<day_d>{_DAY}) (?:{_NTH}\b|[ ]?[日号](?![楼院线门码])) )
    | (?P<percent> (?P<rate>{_N}) [ ]?(?P<per>%|percent|per[ ]cent|折) )
    | (?P<amount> (?P<value>{_N}) [ ]?(?P<currency>{any_of(CURRENCIES)})(?![ ]?\d{{1,9}}\.\d\d) )
    | (?P<count> (?P<how_many>\d{{1,5}})
        [ ]?(?:[件台]|(?:items?|units?|pieces?|pcs|left|in[ ]stock|available|remaining)\b) )
    | (?P<code> \d{{3,6}}(?:[ ]\d{{3,6}}){{2,5}}(?![\d.]) | \d[\d_-]{{0,39}}+[a-z][a-z\d_-]{{0,40}}
        | \d{{1,40}}(?:-[a-z\d]{{1,20}}){{1,6}} | \d{{13,}} )
    | (?P<number> {_N} )
    """,
    re.VERBOSE | re.ASCII,
)
_DIGIT = re.compile("[0-9]")
_CODE = re.compile(r"[a-z\d]+(?:[_-][a-z\d]+)*(?:(?<=[a-z]\d{4})(?: \d{2,6}\b){1,5})?")
_LETTERS_BEFORE = re.compile(r"[a-z]{1,12}(?:[_-][a-z]{1,12}){0,3}[_-]?\Z")
_SIGN_BEFORE = re.compile(rf"({any_of(CURRENCIES)}):? ?-?\Z")
_MONTH_BEFORE = re.compile(rf"({_MONTH})\.? ?(?:the )?\Z")
_DAY_AFTER_MONTH = re.compile(rf"({_DAY}){_NTH}?{_END}(?:,? ({_YEAR}){_END})?")
_SECOND_DAY = re.compile(rf" ?(?:-|~|至|到) ?({_DAY}){_NTH}?(?![\d:月/]|[.,]\d| [a-z])[日号]?")
_AFTERNOON = re.compile(r"(?:下午|晚上|傍晚|今晚|晚) ?\Z")
_STREET_BEFORE = re.compile(r"[路街道巷弄村第] ?\Z")
_DAY_BEFORE = re.compile(r"\b(?:on|by|until|before|since|from) the \Z")
_MONEY_BEFORE = re.compile(
    any_of(
        "total, subtotal, refund, refunded, amount, price, cost, costs, fee, paid, pay, charged",
        "discount, refundable, comes to, shipping is, balance, get back, receive",
        "金额, 合计, 共计, 总计, 总价, 总额, 单价, 价格, 实付, 支付, 运费, 退款, 可退, 退您, 优惠",
        "满, 减",
    )
    + r"(?: (?:you|of|is|was|will be|would be|comes to)){0,2}(?:为|是|了)?[ :|=]{0,3}\Z"
)
_NOT_MONEY_AFTER = re.compile(
    r" ?(?:[x×个笔次单种张双套只条]|(?!(?:back|for|to|in|on|and|has|will|was|is|after)\b)[a-z])"
)
_LABEL = any_of(
    "order, ticket, case, reference, tracking, number, no., id, code, ending, ending in, ends in",
    "ending with, ends with, 单, 单号, 编号, 尾号",
)
_LABEL_BEFORE = re.compile(rf"(?:#|{_LABEL}(?: is)?[是为]?[ :#]{{0,3}})\Z")
_MEASURE = re.compile(
    r"x\d{1,3}|\d{1,4}[a-z]{1,8}|\d{1,3}(?:-(?:[a-z]{1,12}|\d{1,3}))+|\d{1,3}x\d{1,3}"
)


def read_figures(text: str) -> Iterator[Figure]:
    position = 0
    while digit := _DIGIT.search(text, position):
        figure = _read_at(text, digit.start(), position)
        yield figure
        position = figure.end
        if figure.kind == "date" and (second := _SECOND_DAY.match(text, position)):
            _, year, month, _ = figure.readings[0]
            yield Figure("date", *second.span(), (("date", year, month, int(second[1])),))
            position = second.end()


def code_key(code: str) -> Key:
    return ("code", re.sub(r"[\s#_-]", "", code.lower()))


def is_labelled(text: str, start: int) -> bool:
    """Whether the words before a position announce an order, ticket or tracking number."""
    return bool(_LABEL_BEFORE.search(text, max(start - 16, 0), start))


def _read_at(text: str, start: int, floor: int) -> Figure:
    near = max(start - 12, floor)
    shape = _SHAPES.match(text, start)
    assert shape, "the last shape matches any digit"
    if sign := _SIGN_BEFORE.search(text, near, start):
        return _signed_amount(text, sign)
    month = _MONTH_BEFORE.search(text, near, start)
    if month and shape.lastgroup != "period" and (day := _DAY_AFTER_MONTH.match(text, start)):
        reading = _date(day[2], MONTHS[month[1]], day[1])
        return Figure("date", month.start(), day.end(), (reading,))
    if text[start - 1 : start] in _JOINS_A_CODE:
        letters = _LETTERS_BEFORE.search(text, max(start - 40, floor), start)
        if letters and not (letters[0].endswith("-") and shape.lastgroup == "period"):
            code = _CODE.match(text, letters.start())
            if code and code.end() > start:
                return _code(text, code)
    return _READERS[shape.lastgroup or ""](text, shape)


_JOINS_A_CODE = frozenset("abcdefghijklmnopqrstuvwxyz-_")
_VALUE = re.compile(_N)


def _signed_amount(text: str, sign: re.Match[str]) -> Figure:
    value = _VALUE.match(text, sign.end())
    assert value, "a digit follows the sign"
    reading = ("amount", _decimal(value[0]))
    return Figure("amount", sign.start(), value.end(), (reading,), CURRENCIES[sign[1]])


def _decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


def _date(year: str | None, month: int | str | None, day: str) -> Key:
    full_year = int(year) % 100 + 2000 if year else None
    return ("date", full_year, int(month) if month else None, int(day))


def _figure(kind: str, match: re.Match[str], *readings: Key) -> Figure:
    return Figure(kind, *match.span(), readings)


def _slashed(text: str, match: re.Match[str]) -> Figure:
    if match[0] == "24/7":
        return _figure("other", match)
    year, first, second = match.group("slashed_y", "first", "second")
    return _figure("date", match, _date(year, first, second), _date(year, second, first))


def _day(text: str, match: re.Match[str]) -> Figure:
    """A day of the month on its own, unless it is a house number or "the 2nd parcel"."""
    near = (text, max(match.start() - 12, 0), match.start())
    is_day = _DAY_BEFORE.search(*near) if match[0].isascii() else not _STREET_BEFORE.search(*near)
    return _figure("date" if is_day else "other", match, _date(None, None, match["day_d"]))


def _time(text: str, match: re.Match[str]) -> Figure:
    hour, written = int(match["hour"]), match["minute"] or match["zh_minute"]
    minute = 30 if written == "半" else int(written) if written else None
    if match["half"] == "p" or _AFTERNOON.search(text, max(match.start() - 3, 0), match.start()):
        hour = hour % 12 + 12
    elif match["half"] == "a":
        hour %= 12
    return _figure("time", match, ("time", hour, minute))


def _period(text: str, match: re.Match[str]) -> Figure:
    if text[match.start() - 1 : match.start()] == "第" or re.fullmatch(rf"{_YEAR} ?年", match[0]):
        return _figure("other", match)
    unit = re.sub("^(?:more|full|calendar).", "", match["unit"])
    minutes = UNIT_MINUTES.get(unit, UNIT_MINUTES["day"])
    low, high = Decimal(match["low"]), Decimal(match["high"] or match["low"])
    # None for hours, which two days back and two working days do not.
    working = bool(re.match("business|work|工作", unit)) if minutes >= DAY else None
    return _figure("period", match, ("period", low * minutes, high * minutes, working))


def _percent(text: str, match: re.Match[str]) -> Figure:
    rate = _decimal(match["rate"])
    if match["per"] == "折":  # 9折 and 85折 are 10% and 15% off
        rate = 100 - (rate * 10 if rate < 10 else rate)
    return _figure("percent", match, ("percent", rate))


def _amount(text: str, match: re.Match[str]) -> Figure:
    reading = ("amount", _decimal(match["value"]))
    return Figure("amount", *match.span(), (reading,), CURRENCIES[match["currency"]])


def _code(text: str, match: re.Match[str]) -> Figure:
    is_measure = _MEASURE.fullmatch(match[0]) and not is_labelled(text, match.start())
    return _figure("other" if is_measure else "code", match, code_key(match[0]))


def _number(text: str, match: re.Match[str]) -> Figure:
    """A number with no unit, which the words around it may show to be a code or an amount."""
    digits, start = match[0], match.start()
    as_code, as_amount = code_key(digits), ("amount", _decimal(digits))
    if digits.isdigit() and len(digits) > 2 and is_labelled(text, start):
        return _figure("code", match, as_code)
    if digits.isdigit() and len(digits) > 4:
        return _figure("code", match, as_code, as_amount)
    if not _NOT_MONEY_AFTER.match(text, match.end()) and (
        "," in digits
        or digits[-3:-2] == "."
        or (len(digits) > 1 and _MONEY_BEFORE.search(text, max(start - 28, 0), start))
    ):
        return _figure("amount", match, as_amount)
    return _figure("other", match, as_code, as_amount, ("count", as_amount[1]))


_READERS: dict[str, Callable[[str, re.Match[str]], Figure]] = {
    "iso": lambda _, m: _figure("date", m, _date(m["iso_y"], m["iso_m"], m["iso_d"])),
    "zh_date": lambda _, m: _figure("date", m, _date(None, m["zh_m"], m["zh_d"])),
    "day_month": lambda _, m: _figure("date", m, _date(m["dm_y"], MONTHS[m["dm_m"]], m["dm_d"])),
    "count": lambda _, m: _figure("count", m, ("count", int(m["how_many"]))),
    "slashed": _slashed,
    "day": _day,
    "time": _time,
    "period": _period,
    "percent": _percent,
    "amount": _amount,
    "code": _code,
    "number": _number,
}
