"""Whether a buyer wants all of the price back, a sum, or a part that they have put no figure on."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from conversations.understanding.figures import asked_amount, lone_sum
from conversations.understanding.terms import Terms, read_terms
from policies.text import normalise

EN_SHARE = (
    r"(?:half(?! an? )|(?:a|one|two)[ -](?:third|quarter)s?|\d/\d(?![\d/])"
    r"|\d\d?(?:\.\d+)? ?(?:%|per ?cent)|[a-z]+(?<!hundred) per ?cent)"
)
EN_CHARGE = r"(?:(?:price )?difference|postage|(?:shipping|delivery) (?:fee|cost|charge))"
ZH_NUMERAL = "[一二两三四五六七八九十]"
ZH_PART = (
    rf"(?:一半|半价|半款|\d\d?(?:\.\d+)?%|百分之(?!一?百|100)|{ZH_NUMERAL}分之|{ZH_NUMERAL}成"
    r"|差价|运费|邮费|一?(?:部分|点|些)钱)"
)
PART = re.compile(
    "|".join(
        [
            rf"\b(?:refund|give me|compensate)(?: (?:me|of|just|only|about|the|my)){{0,3}}"
            rf" (?:{EN_SHARE}|{EN_CHARGE})",
            rf"(?<![\w.])(?:{EN_SHARE}|partial|{EN_CHARGE})"
            r"(?: (?:of|my|the|a|money|price)){0,3} (?:refund|back)\b",
            rf"(?<!包)(?:退|赔|补偿)[款还给我个下一 ]{{0,3}}{ZH_PART}",
            rf"(?<![\d.]){ZH_PART}的?(?:钱|货款)?(?:退给|退我|退还|退款)|部分退款",
            # With no currency, these may as well be quantities.
            r"(?:refund me|退我) ?\d(?= for |[ ,.。!]*$)",
            rf"退[款给我]{{0,2}}(?:\d|{ZH_NUMERAL})?[十百千万]{ZH_NUMERAL}{{0,3}}(?![^ ,。!吧])",
        ]
    )
)


class Part(NamedTuple):
    # None until the buyer has named the sum.
    amount: Decimal | None


def asks_for_a_part(terms: Terms) -> bool:
    """True of "refund half" and 退差价, and false of "it broke after half an hour"."""
    return bool(PART.search(normalise(terms.text)))


def wanted_part(said: Sequence[str], *, order_id: str, total: Decimal) -> Part | None:
    """None for the whole price, which a sum that only repeats the total also means."""
    part = None
    for terms in map(read_terms, said):
        if amount := asked_amount(terms, order_id=order_id) or (part and lone_sum(terms)):
            part = Part(amount)
        elif asks_for_a_part(terms):
            part = Part(None)
        elif terms.has("everything"):
            part = None
    return None if part and part.amount == total else part
