"""The tools' facts as people write them: amounts, days, goods and policy passages."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby

from conversations.replies.rendering import Worded, lines, plain, say
from tools import money
from tools.facts import Facts
from tools.models import Shop

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@lru_cache(maxsize=1024)
def amount(decimal: str, currency: str, language: str) -> str:
    return money.display(money.to_minor(decimal, currency), currency, language)


def day(iso: str, shop: Shop, language: str) -> str:
    """Facts are already in the shop's zone. The year is given unless it is plain from today."""
    date = datetime.fromisoformat(iso).date()
    distant = abs((shop.day_of(shop.now()) - date).days) > 180
    if language == "zh":
        return f"{date.year}年" * distant + f"{date.month}月{date.day}日"
    return f"{date.day} {MONTHS[date.month - 1]}" + f" {date.year}" * distant


def moment(iso: str, shop: Shop, language: str) -> str:
    return f"{day(iso, shop, language)} {datetime.fromisoformat(iso):%H:%M}"


def listing(names: Iterable[str], language: str) -> str:
    return ("、" if language == "zh" else ", ").join(names)


def goods(items: Sequence[Facts], language: str, *, most: int | None = None) -> str:
    names = [
        item["title"] + (f" × {item['quantity']}" if item["quantity"] > 1 else "")
        for item in items
        if item["title"]
    ]
    shown = listing(names[:most], language)
    if most and len(names) > most:
        return say("more_items", language, items=shown, count=len(names) - most)
    return shown or say("whole_order", language)


def passage(hit: Facts | None, language: str) -> str:
    """A policy passage in plain text, with its citation."""
    if not hit:
        return ""
    text = lines(map(plain, _tables_as_lists(hit["text"], language)))
    return say("passage", language, passage=text, citation=Worded(f"[{hit['id']}]"))


def _tables_as_lists(text: str, language: str) -> Iterator[str]:
    """A passage names the columns in every row. A reply names a pair of columns once."""
    colon = "：" if language == "zh" else ": "
    for columns, rows in groupby(text.splitlines(), key=lambda row: list(_cells(row))):
        if len(columns) != 2:
            yield from rows
            continue
        yield " / ".join(columns) + colon
        yield from ("- " + colon.join(_cells(row).values()) for row in rows)


def _cells(row: str) -> dict[str, str]:
    cells = [cell.partition(": ") for cell in row.split(" | ")]
    return {name: value for name, _, value in cells} if all(cell[1] for cell in cells) else {}
