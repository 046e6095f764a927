"""Saying why a tool refused or failed, and what the buyer can do next."""

from conversations.engines.builtin.draft import Draft, Refused
from conversations.focus import Request
from conversations.guests import codes
from conversations.intents import Topic
from conversations.replies.proposals import refusal_text
from conversations.understanding.reading import is_about_an_order
from tools.results import ErrorCode

FAULTS: dict[ErrorCode | None, str] = {
    ErrorCode.TIMEOUT: "tool_timeout",
    ErrorCode.TOOL_ERROR: "tool_failed",
    ErrorCode.UNKNOWN_TOOL: "tool_missing",
}
# Refusals that leave the buyer nothing to take up with a person.
SETTLED = ("unpaid", "already_cancelled", "cancellation_requested", "items_unavailable")
SEE_PROGRESS = ("nothing_left", "already_requested", "no_return_awaited", "nothing_to_withdraw")


def explain(draft: Draft, request: Request, refused: Refused) -> None:
    match error := refused.result.error:
        case ErrorCode.WRITE_NOT_ALLOWED:
            return  # It became a ticket, which is reported like any other.
        case ErrorCode.NOT_ELIGIBLE:
            _explain_rule(draft, request, refused)
        case ErrorCode.LOGIN_REQUIRED:
            ask_to_sign_in(draft, request)
        case ErrorCode.NOT_FOUND:
            draft.say("order_not_found", order=refused.order_id)
            draft.failed = True
        case _:
            draft.say(FAULTS.get(error, "bad_details"))
            draft.failed = True
            draft.wants_person |= error in FAULTS


def ask_to_sign_in(draft: Draft, request: Request) -> None:
    if not codes.are_offered(draft.shop, draft.situation.ctx.buyer_id):
        draft.say("sign_in")
        return
    draft.say("sign_in_or_name_order")
    if is_about_an_order(request):
        draft.ask_for("order", request.but(order_ids=()))


def _explain_rule(draft: Draft, request: Request, refused: Refused) -> None:
    refusal = refused.result.data
    draft.add(refusal_text(refusal, refused.order_id, draft.shop, draft.language))
    reason = refusal["reason"]
    if reason == "cancel_first":
        draft.propose_next(request.but(topic=Topic.CANCEL_ORDER))
    elif reason == "already_shipped" and request.topic == Topic.CANCEL_ORDER:
        draft.say("offer_refund_instead")
        draft.propose_next(request.but(topic=Topic.REFUND))
    elif reason in SEE_PROGRESS:
        draft.propose_next(request.but(topic=Topic.REFUND_STATUS))
    elif reason == "amount_too_high":
        draft.button(request.adding("everything"))
    elif reason not in SETTLED:
        draft.wants_person = True
