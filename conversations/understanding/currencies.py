"""The currency in which a buyer names a sum."""

import re
from decimal import Decimal

from conversations.numerals import spell_in_digits
from policies.text import normalise

DOLLARS = {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD"}
SPELLINGS = {
    "dollar dollars buck bucks": DOLLARS,
    "$": DOLLARS | {"MXN", "ARS", "CLP", "COP", "BRL"},
    "美元 美金": {"USD"},
    "yuan rmb 人民币": {"CNY"},
    "¥": {"CNY", "JPY"},
    "元 块": {"CNY", "HKD", "TWD", "SGD", "MYR"},
    "yen 日元": {"JPY"},
    "港币 港元": {"HKD"},
    "€ euro euros 欧元": {"EUR"},
    "£ pound pounds 英镑": {"GBP"},
    "₹ rs rupee rupees": {"INR", "PKR", "LKR", "NPR"},
}
MEANINGS = {name: codes for names, codes in SPELLINGS.items() for name in names.split()}
MEANINGS |= {code.lower(): {code} for codes in SPELLINGS.values() for code in codes}
NAME = "|".join(map(re.escape, sorted(MEANINGS, key=len, reverse=True)))
SUM = re.compile(
    rf"(?:(\$|(?<![a-z])(?:{NAME})) ?)?(\d[\d,]{{0,14}}(?:\.\d{{1,3}})?)(?: ?({NAME})(?![a-z]))?"
)
DECIMAL_COMMA = re.compile(r"(?<![\w,.])(\d{1,3}),(\d\d)(?![\d,])")


def with_decimal_points(text: str) -> str:
    """Rewrite "12,50" as "12.50"."""
    return DECIMAL_COMMA.sub(r"\1.\2", text)


def is_foreign(amount: Decimal, *, said: str, currency: str) -> bool:
    """Whether the buyer's latest mention of this sum names a currency that is not the order's."""
    text = spell_in_digits(normalise(with_decimal_points(said)))
    for before, digits, after in reversed(SUM.findall(text)):
        if Decimal(digits.replace(",", "")) == amount and (name := after or before):
            return currency not in MEANINGS[name]
    return False
