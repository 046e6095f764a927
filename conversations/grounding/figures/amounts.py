"""Amounts: those in the results, and those that a clerk would work out from them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from conversations.grounding.context import Context
from conversations.grounding.facts import Subject
from conversations.grounding.figures.reading import Figure, Key
from conversations.grounding.wording import any_of, cue

# A difference or a sum with fees is accepted only where the words show some working. Otherwise
# too many invented round numbers would happen to be one.
_WORKING_WORDS = any_of(
    "minus, less, plus, excluding, including, without, before, after, net, left, remaining, rest",
    "remainder, remains, balance, difference, more, deduct, deducted, deducting, deduction, share",
    "together, combined, altogether, in all, in total, both, apart from, except, leaves, leaving",
    "than, cheaper, extra, save, saved, subtract, subtracting, add, adding, 比, 便宜, 贵, 省",
    "otherwise, not refunded, non-refundable, short, away, over, above, under, below",
    "扣, 减, 加, 不含, 不算, 不包, 去掉, 含, 除, 剩, 余, 差, 多, 少, 还可, 还能, 优惠前, 优惠后",
    "折后, 分摊, 合计, 共, 不退",
)
_WORKING = re.compile(rf"{_WORKING_WORDS}|\+|[\d元)] ?- ?[¥$€£\d]")
# An amount straight after one of these names must be that field of the result, if it has one.
_NAMED = re.compile(
    r"""
    (?: (?P<total> order[ ]total|total[ ](?:paid|for[ ](?:this|your|the)[ ]order)
          |订单总?金?额|订单总价|实付款?(?:金额)? )
      | (?P<shipping_fee> shipping(?:[ ](?:fee|cost|charge))?|运费|邮费 )
      | (?P<discount> discount|优惠(?:金额|了)? )
      | (?P<amount> refund(?:[ ](?:amount|total))?|退款金额|可退(?:金额|款)? )
    ) (?:[ ](?:of|is|was|(?:will|would)[ ]be|comes[ ]to))? [是为]? [ :|(]{0,3} \Z
    """,
    re.VERBOSE,
)
_TITLE_WORD = re.compile("[a-z]{3,}|[一-鿿]{2,}")
_MOST_AMOUNTS = 12
_CENT = Decimal("0.01")


def amount_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    key = figure.readings[0]
    currencies = {code for subject in subjects for code in subject.currencies}
    if currencies and not _in_currency(figure, currencies):
        return _written_as(context, figure)
    if named := _named_amounts(context, figure, subjects):
        return key[1] in named or key in context.facts.in_passages
    if _is_another_items_price(context, figure, subjects):
        return False
    if not key[1] or any(s.knows(key) or key[1] in _goods(s) for s in subjects):
        return True
    if key in context.facts.in_passages or key in context.told:
        return True
    shows_working = context.sentence.has(_WORKING) or context.previous.has(_WORKING)
    worked_out = shows_working and key[1] in _worked_out(context, subjects)
    return worked_out or _is_recorded(context, key)


def _named_amounts(context: Context, figure: Figure, subjects: list[Subject]) -> set[Decimal]:
    """What an amount must be if it is called the total, the shipping fee or the refund."""
    before = context.sentence.before(figure.start)
    name = _NAMED.search(before[-40:])
    if not name or _WORKING.search(before):
        return set()
    field = name.lastgroup or ""
    amounts = [amount for subject in subjects for amount in subject.amounts.get(field, [])]
    # Without a quote, the amounts are those of earlier refunds, and this may be a further one.
    if field == "amount" and not any(
        tool == "quote_refund" for tool, _ in context.evidence.results
    ):
        return set()
    return {*amounts, *_sums(amounts[:_MOST_AMOUNTS])}


def _is_another_items_price(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    prices = {title: price for subject in subjects for title, price in subject.prices.items()}
    amount = figure.readings[0][1]
    if len(prices) < 2 or amount not in prices.values():
        return False
    if len(context.figures_in_clause(figure.start, "amount")) > 1:
        return False
    clause = context.sentence.clause(figure.start)
    named = [t for t in prices if any(word in clause for word in _TITLE_WORD.findall(t))]
    if len(named) != 1 or not prices[named[0]] or _WORKING.search(clause):
        return False
    also_a_field = any(
        amount in amounts
        for subject in subjects
        for field, amounts in subject.amounts.items()
        if field != "unit_price"
    )
    return bool(amount % prices[named[0]]) and not also_a_field


def _in_currency(figure: Figure, currencies: Iterable[str]) -> bool:
    return not figure.currencies or any(code in figure.currencies for code in currencies)


def _written_as(context: Context, figure: Figure) -> bool:
    """Whether the policy or an earlier reply has the amount in this very spelling."""
    words = context.sentence.text[figure.start : figure.end]
    return words in context.wording


_REFUND = cue("refund, refunds, refunded, 退")


def _is_recorded(context: Context, key: Key) -> bool:
    return context.sentence.has(_REFUND) and any(
        Decimal(refund["amount"]) == key[1] for refund in context.facts.records.refunds
    )


def _goods(subject: Subject) -> frozenset[Decimal]:
    return _prices_of(tuple(dict.fromkeys(subject.lines))[:_MOST_AMOUNTS])


@lru_cache(maxsize=64)
def _prices_of(lines: tuple[tuple[Decimal, int], ...]) -> frozenset[Decimal]:
    """What some units of a line cost, what two lines cost, and what all of them cost."""
    units = {price * n for price, count in lines for n in (*range(1, min(count, 20)), count)}
    return frozenset(units | _sums([price * count for price, count in lines]))


def _sums(amounts: list[Decimal]) -> set[Decimal]:
    return {
        *(a + b for a, b in combinations(amounts, 2)),
        *([sum(amounts, Decimal())] if amounts else []),
    }


def _worked_out(context: Context, subjects: list[Subject]) -> set[Decimal]:
    if (done := context.worked_out.get(tuple(subjects))) is not None:
        return done
    totals = [total for s in subjects for total in s.amounts.get("total", [])[:1]]
    results = _sums(totals) | {abs(a - b) for a, b in combinations(totals, 2)}
    # A fee or a threshold in the policy, and what the buyer believes, may be set against the order.
    outside = sorted(key[1] for key in context.facts.in_passages if key[0] == "amount")[:6]
    for subject in subjects:
        own = {amount for amounts in subject.amounts.values() for amount in amounts}
        for a, b in combinations(sorted(own | _goods(subject))[-2 * _MOST_AMOUNTS :], 2):
            results |= {b - a, a + b}
        results |= {abs(a - b) for a in own for b in outside} | _discounted(subject)
    context.worked_out[tuple(subjects)] = results
    return results


def _discounted(subject: Subject) -> set[Decimal]:
    """Each line's share of the order's discount, and its price after that."""
    prices, discounts = _goods(subject), subject.amounts.get("discount", [])
    if not prices or not discounts or not max(prices):
        return set()
    shares = {price: (discounts[0] * price / max(prices)).quantize(_CENT) for price in prices}
    return {*shares.values(), *(price - share for price, share in shares.items())}
