"""Holds each claim in a sentence against the records, or against the order's status."""

import re
from collections.abc import Iterator
from functools import cached_property

from conversations.grounding.claims.actions import action_happened, denial_is_false
from conversations.grounding.claims.mood import AT_ONCE
from conversations.grounding.claims.reading import Claim, ClaimReader
from conversations.grounding.claims.statuses import (
    STATUS_CLAIMS,
    status_holds,
    status_is_certain,
)
from conversations.grounding.context import ATTRIBUTION, DELIVERED, Context
from conversations.grounding.figures.reading import Key
from conversations.grounding.violations import Violation
from conversations.grounding.wording import REACH, cue

_SYMPATHY = cue(
    "sorry, apologies, apologize, apologise, frustrating, glad, 抱歉, 对不起, 遗憾, 不好意思, 高兴"
)
_PERSONAL = cue("your, you, i, let me, 您, 你, 我")
_OWN_WORD = cue("i've, i have, we've, we have, i'll, i will, i'm, 已为, 已帮, 已经为, 已经帮")
_EVERY = re.compile(
    r"\b(?:both|all)(?: of)?(?: your)?(?: \w+)? (?:orders|refunds)"
    r"|(?:[两三][笔个单]|所有|全部).{0,4}[都均]"
)
_ONE_OF_SEVERAL = cue("other, second, one of, rest, remaining, 另, 其余, 部分")
_STEP = re.compile(r"\d\.")
_AT_CHECKOUT = cue("was applied, were applied, checkout, 抵扣")
_IMPLIED = {
    "delivered": ("arrived", "shipped", "order_paid"),
    "arrived": ("delivered", "shipped", "order_paid"),
    "out_for_delivery": ("in_transit", "shipped", "order_paid"),
    "in_transit": ("shipped", "order_paid"),
    "shipped": ("in_transit", "order_paid"),
}


class ClaimChecker:
    def __init__(self, context: Context) -> None:
        self._context = context
        # "Done, I've changed it" takes its topic from the buyer's question.
        question = "".join(context.evidence.asked[-1:])
        self._reader = ClaimReader(question[-REACH:].lower())

    def check(self) -> Iterator[Violation]:
        sentence = self._context.sentence
        for claim in self._reader.read(sentence):
            if not self._is_true(claim) and not self._is_excused(claim):
                words = sentence.clause(claim.position).strip(" .。!")
                yield Violation("status" if claim.name in STATUS_CLAIMS else "action", words)

    def _is_true(self, claim: Claim) -> bool:
        context = self._context
        orders: list[Key | None] = [*context.orders_at(claim.position)]
        if (
            not orders
            and claim.mood == "done"
            and _EVERY.search(context.sentence.before(claim.position))
        ):
            orders = [*context.facts.orders]
        orders = orders or [context.only_order()]
        return all(self._is_true_of(claim, order) for order in orders)

    def _is_true_of(self, claim: Claim, order: Key | None) -> bool:
        context = self._context
        if claim.name in STATUS_CLAIMS:
            if claim.mood == "denied":
                partly = context.sentence.has(_ONE_OF_SEVERAL)
                return partly or not status_is_certain(context, claim.name, order)
            holds = claim.mood != "done" or status_holds(context, claim.name, order)
            return claim.name in self._told if holds is None else holds
        if claim.mood == "denied":
            return not denial_is_false(context, claim, order)
        # No tool sends a coupon or chases a carrier, so only staff can have said so.
        if claim.name == "favour":
            discounted = any("discount" in s.amounts for s in context.facts.about(order))
            return claim.name in self._told or (discounted and context.sentence.has(_AT_CHECKOUT))
        return action_happened(context, claim, order)

    def _is_excused(self, claim: Claim) -> bool:
        """Whether the words repeat the buyer or the policy, or wait on the buyer's answer."""
        context, sentence = self._context, self._context.sentence
        before = sentence.before(claim.position)
        echo = ATTRIBUTION.search(before)
        if context.quotes_policy() or (echo and not _OWN_WORD.search(before, echo.end())):
            return True
        if claim.name in ("delivered", "arrived") and sentence.has(_SYMPATHY):
            unknown = status_holds(context, claim.name, None) is None
            if claim.mood == "denied" or (unknown and DELIVERED.search(context.asked_wording)):
                return True
        if claim.mood == "underway" and not sentence.has(AT_ONCE):
            return context.previous.text.endswith("?") or self._states_policy(claim)
        if claim.mood == "expected" and claim.name != "passed_on":
            may_be_policy = context.facts.passages or not sentence.has(_PERSONAL)
            return bool(may_be_policy) and not self._is_specific(claim)
        if _PERSONAL.search(sentence.clause(claim.position)):
            return False
        # With a policy and no order in hand, a bare status or a numbered step is part of a rule.
        is_rule = claim.name in STATUS_CLAIMS or _STEP.fullmatch(context.previous.text)
        if is_rule and context.facts.passages and not context.facts.orders:
            return not self._is_specific(claim)
        return self._states_policy(claim)

    def _states_policy(self, claim: Claim) -> bool:
        return bool(self._context.sentence.citations) and not self._is_specific(claim)

    def _is_specific(self, claim: Claim) -> bool:
        """Whether the clause has an order number, or an amount that is not the policy's."""
        context = self._context
        figures = [
            f for k in ("amount", "code") for f in context.figures_in_clause(claim.position, k)
        ]
        return any(figure.readings[0] not in context.facts.in_passages for figure in figures)

    @cached_property
    def _told(self) -> set[str]:
        """What earlier replies asserted."""
        reader = ClaimReader()
        names = {
            claim.name
            for sentence in self._context.told_sentences
            for claim in reader.read(sentence)
            if claim.mood != "denied" and not ATTRIBUTION.search(sentence.before(claim.position))
        }
        return names | {also for name in names for also in _IMPLIED.get(name, ())}
