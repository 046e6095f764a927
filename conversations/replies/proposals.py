"""What a buyer is asked to confirm, why a request is refused, and what came of their answer."""

from collections.abc import Iterator

from conversations.replies import phrases, progress
from conversations.replies.catalogue import catalogue
from conversations.replies.rendering import lines, paragraphs, say, sentences
from tools.facts import Facts, change_facts, refund_facts
from tools.models import OrderStatus, Proposal, ProposalKind, ProposalStatus, Shop
from tools.proposals import Outcome

AMOUNTS_EXPLAINED = ("shipping", "already_refunded", "postage_deducted", "other_refunds")


def proposal_summary(proposal: Proposal, language: str) -> str:
    terms = proposal.terms
    facts = {"order": terms["order_id"], "address": terms.get("address")}
    if "amount" in terms:
        facts |= _price(terms, language, cancelling=proposal.kind != ProposalKind.REFUND)
    if "reason" in terms:
        reason = say(f"reason_{terms['reason_code']}", language)
        facts["reason"] = say("reason", language, reason=reason, words=terms["reason"])
    return say(f"{proposal.kind}_summary", language, **facts)


def quote_text(quote: Facts, shop: Shop, language: str) -> str:
    cancelling = "by_cancelling" in quote
    return say(
        "quote_by_cancelling" if cancelling else "quote",
        language,
        order=quote["order_id"],
        deadline=quote["deadline"] and phrases.day(quote["deadline"], shop, language),
        **_price(quote, language, cancelling=cancelling),
    )


def refusal_text(refusal: Facts, order_id: str, shop: Shop, language: str) -> str:
    """Word a `NotEligible`'s facts, with the clause that it rests on."""
    name = f"refused_{refusal['reason']}"
    facts: Facts = {"order": order_id}
    match refusal:
        case {"reason": "too_late", "window": window}:
            name += "_for_fault" * (window == "quality_window")
            facts["days"] = refusal["window_days"]
            facts["delivered"] = phrases.day(refusal["delivered_on"], shop, language)
            facts["deadline"] = phrases.day(refusal["deadline"], shop, language)
        case {"reason": "already_shipped", "status": OrderStatus.DELIVERED}:
            name = "refused_already_delivered"
        case {"titles": titles}:
            facts["items"] = phrases.listing(titles, language)
        case {"available": available}:
            facts["items"] = phrases.goods(available, language)
        case {"refundable": most, "currency": currency}:
            facts["amount"] = phrases.amount(most, currency, language)
    # A shop's own tool may refuse for a reason that has no wording here.
    reason = say(name if name in catalogue() else "refused", language, **facts)
    return paragraphs([reason, phrases.passage(refusal.get("clause"), language)])


def outcome_text(outcome: Outcome, language: str) -> str:
    proposal = outcome.proposal
    if outcome.refusal:
        order_id = proposal.terms["order_id"]
        reason = refusal_text(outcome.refusal.facts, order_id, proposal.shop, language)
        return sentences(language, say("proposal_refused", language), reason)
    if outcome.result != ProposalStatus.CONFIRMED:
        return say(f"proposal_{outcome.result}", language)

    refund = progress.refund_text(refund_facts(outcome.refund), language) if outcome.refund else ""
    if outcome.change:
        return paragraphs([progress.change_text(change_facts(outcome.change), language), refund])
    if proposal.kind == ProposalKind.WITHDRAW:
        amount = phrases.amount(proposal.terms["amount"], proposal.terms["currency"], language)
        return say("refund_withdrawn", language, order=proposal.terms["order_id"], amount=amount)
    return refund


def _price(terms: Facts, language: str, *, cancelling: bool) -> Facts:
    return {
        "amount": phrases.amount(terms["amount"], terms["currency"], language),
        "items": phrases.goods(terms["items"], language),
        "terms": lines(_conditions(terms, language, cancelling=cancelling)),
    }


def _conditions(terms: Facts, language: str, *, cancelling: bool) -> Iterator[str]:
    for name in AMOUNTS_EXPLAINED:
        # An amount that the buyer named is not made up of the order's parts.
        if name in terms and (name == "other_refunds" or not terms["keeps_goods"]):
            amount = phrases.amount(terms[name], terms["currency"], language)
            yield say(f"term_{name}", language, amount=amount)
    if left_out := terms.get("not_returnable"):
        yield say("term_left_out", language, items=phrases.listing(left_out, language))
    if terms.get("needs_return"):
        payer = "buyer" if terms["buyer_pays_postage"] else "shop"
        yield say(f"term_{payer}_posts", language)
    elif not cancelling:
        yield say("term_keeps_goods" if terms["keeps_goods"] else "term_no_return", language)
    if terms.get("needs_review"):
        yield say("term_review", language)
