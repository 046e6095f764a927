"""Amounts: those in the results, and those that a clerk would work out from them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from conversations.grounding.context import Context
from conversations.grounding.facts import Subject
from conversations.grounding.figures.owners import belongs_to_another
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
    "凑, 折后, 分摊, 合计, 共, 不退",
)
_WORKING = re.compile(rf"{_WORKING_WORDS}|\+|[\d元)] ?- ?[¥$€£\d]")
# An amount straight after one of these names must be that field of the result, if it has one.
_NAMED = re.compile(
    r"""
    (?: (?P<total> order[ ]total|total[ ](?:paid|for[ ](?:this|your|the)[ ]order)
          |订单总?金?额|订单总价|实付款?(?:金额)? )
      | (?P<shipping_fee> shipping(?:[ ](?:fee|cost|charge))?|运费|邮费 )
      | (?P<discount> discount|优惠(?:金额|了)? )
      | (?P<amount> refund(?:[ ](?:amount|total))?|退款金额|可退(?:金额|款)?|拿回|退您
          |(?:get|receive)(?:[ ]back)?(?:[ ]the[ ]full)? )
    ) (?:[ ](?:of|is|was|(?:will|would)[ ]be|comes[ ]to))? [是为]? [ :|(]{0,3} \Z
    """,
    re.VERBOSE,
)
_EVERYTHING = cue("whole, entire, everything, both, all, as well, too, 一起, 整单, 全部, 都, 也")
_MOST_AMOUNTS = 12
_CENT = Decimal("0.01")


def amount_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    key = figure.readings[0]
    currencies = {code for subject in subjects for code in subject.currencies}
    if currencies and not _in_currency(figure, currencies):
        return _written_as(context, figure)
    if named := _named_amounts(context, figure, subjects):
        return key[1] in named or key in context.facts.in_passages
    if belongs_to_another(context, figure, subjects):
        return False
    if not key[1] or any(s.knows(key) or key[1] in _goods(s) for s in subjects):
        return True
    if key in context.facts.in_passages or key in context.told:
        return True
    shows_working = context.sentence.has(_WORKING) or context.previous.has(_WORKING)
    worked_out = shows_working and (
        key[1] in _worked_out(context, subjects) or _is_gap_to_buyers(context, key[1], subjects)
    )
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
    if field == "amount" and (not context.facts.quotes or context.sentence.has(_EVERYTHING)):
        return set()
    return {*amounts, *_sums(amounts[:_MOST_AMOUNTS])}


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
    """Sums and differences: within an order, of one field across orders, and with the policy."""
    if (done := context.worked_out.get(tuple(subjects))) is not None:
        return done
    policy = sorted(key[1] for key in context.facts.in_passages if key[0] == "amount")[:6]
    groups = [policy]
    for field in ("total", "amount"):
        groups.append([amount for s in subjects for amount in set(s.amounts.get(field, []))])
    results = {total for amounts in groups[1:] for total in _sums(amounts)}
    for subject in subjects:
        own = {amount for amounts in subject.amounts.values() for amount in amounts}
        groups.append(sorted(own | _goods(subject))[-2 * _MOST_AMOUNTS :])
        results |= {abs(a - b) for a in own for b in policy} | _discounted(subject)
    for amounts in groups:
        results |= {c for a, b in combinations(amounts, 2) for c in (a + b, abs(a - b))}
    context.worked_out[tuple(subjects)] = results
    return results


def _is_gap_to_buyers(context: Context, amount: Decimal, subjects: list[Subject]) -> bool:
    """As in "that is 52 less than you thought"."""
    said = sorted(key[1] for key in context.asked if key[0] == "amount")
    totals = [total for subject in subjects for total in subject.amounts.get("total", [])]
    totals += [key[1] for key in context.facts.in_passages if key[0] == "amount"]
    return any(abs(a - b) == amount for a in said[:_MOST_AMOUNTS] for b in totals)


def _discounted(subject: Subject) -> set[Decimal]:
    """Each line's share of the order's discount, and its price after that."""
    prices, discounts = _goods(subject), subject.amounts.get("discount", [])
    if not prices or not discounts or not max(prices):
        return set()
    shares = {price: (discounts[0] * price / max(prices)).quantize(_CENT) for price in prices}
    return {*shares.values(), *(price - share for price, share in shares.items())}
