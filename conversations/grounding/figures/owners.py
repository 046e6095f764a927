"""A real figure given to the wrong thing: the teapot's price to the kettle, or the days of
standard delivery to express."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from conversations.grounding.context import DENIAL, Context
from conversations.grounding.facts import Subject, keys_in
from conversations.grounding.figures.reading import Figure, Key
from conversations.grounding.wording import cue, plain, stems

_ENTRY_END = re.compile(r"[\n。；;，]|\.\s")
_FIRST_WORD = re.compile("[a-z]+|[一-鿿]{2}")
# Words that open a rule without saying what it is about.
_NAMES_NOTHING = stems(
    "our they this that these those there any all most each every some after once"
    " when within otherwise please refund return order item goods product shipping delivery"
    " payment 退款 退货 订单 商品 我们 本店 如果 否则 签收 收到 付款 下单 运费 客服 审核 申请 超过"
)
_COMPARES = cue(
    "than, except, other, outside, apart, minus, less, plus, without, excluding, rest, remaining",
    "比, 除, 其他, 其余, 以外, 非, 扣, 减, 加, 剩",
)


class Entry(NamedTuple):
    """A line of an order or of a policy."""

    names: frozenset[str]
    words: frozenset[str]
    keys: frozenset[Key]


def belongs_to_another(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    """Whether the clause names one entry, and has the figure of a fellow entry that it omits."""
    key, clause = figure.readings[0], context.sentence.clause(figure.start)
    if len(context.figures_in_clause(figure.start, figure.kind)) > 1:
        return False
    if _COMPARES.search(clause) or DENIAL.search(clause) or _is_a_field(key, subjects):
        return False
    lists = [_items(subjects), *map(_rules, context.facts.passages.values())]
    lists = [entries for entries in lists if any(key in entry.keys for entry in entries)]
    owners = [entry for entries in lists for entry in entries if key in entry.keys]
    said = stems(clause.replace(context.sentence.text[figure.start : figure.end], " "))
    return any(
        all(_is_named_instead(entry, owner, said) for owner in owners)
        for entries in lists
        for entry in entries
        if any(other[0] == key[0] for other in entry.keys)
    )


def _is_named_instead(entry: Entry, owner: Entry, said: frozenset[str]) -> bool:
    named = (entry.names - owner.words) & said
    return bool(named and owner.names) and not (owner.words - entry.words) & said


def _is_a_field(key: Key, subjects: list[Subject]) -> bool:
    fields = (field for subject in subjects for field in subject.amounts.items())
    return any(key[1] in amounts for name, amounts in fields if name != "unit_price")


def _items(subjects: list[Subject]) -> list[Entry]:
    return [_item(*line) for subject in subjects for line in subject.prices.items()]


@lru_cache(maxsize=1024)
def _item(title: str, price: Decimal) -> Entry:
    return Entry(stems(title), stems(title), frozenset(("amount", price * n) for n in range(1, 21)))


@lru_cache(maxsize=256)
def _rules(passage: str) -> list[Entry]:
    entries = []
    for part in _ENTRY_END.split(passage):
        text = plain(part)
        if (keys := keys_in(part)) and (first := _FIRST_WORD.search(text)):
            is_row = text.startswith("|")
            names = stems(text.split("|")[1] if is_row else first[0]) - _NAMES_NOTHING
            entries.append(Entry(names, stems(text), keys))
    return entries
