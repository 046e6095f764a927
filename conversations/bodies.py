"""Replies and messages as the API gives them."""

from typing import Any

from conversations.models import Message, Role, StopReason, Turn
from tools.models import Shop


def reply_body(turn: Turn, reply: Message | None) -> dict[str, Any]:
    """While staff hold the session there is no reply, and the answer is empty."""
    reply = reply or Message()
    return {
        "session_id": turn.session.public_id,
        "answer": reply.text,
        "finished": turn.stop_reason == StopReason.FINAL_ANSWER,
        "stop_reason": str(turn.stop_reason),
        "awaiting": str(turn.awaiting) or None,
        "intent": str(turn.intent),
        "engine": turn.engine,
        "tool_calls": reply.tool_calls,
        **_attachments(reply, turn.shop),
        "usage": {
            "model_calls": turn.model_calls,
            "prompt_tokens": turn.prompt_tokens,
            "completion_tokens": turn.completion_tokens,
        },
        "trace_id": turn.trace_id.hex,
        "reply_id": reply.pk,
        "language": turn.session.language,
    }


def stored_reply(turn: Turn) -> dict[str, Any]:
    return reply_body(turn, turn.messages.filter(role=Role.AGENT).first())


def message_body(message: Message, shop: Shop) -> dict[str, Any]:
    sent_as = message.turn.message_id if message.turn and message.role == Role.BUYER else ""
    answered = message.turn if message.role == Role.AGENT else None
    return {
        "id": message.pk,
        "role": message.role,
        "text": message.text,
        "created_at": message.created_at.isoformat(),
        "message_id": sent_as or None,
        "notice": message.notice or None,
        "can_rate": answered is not None,
        "rating": answered and (answered.rating or None),
        "photo": message.photo_id and f"/api/photos/{message.photo_id}",
        **_attachments(message, shop),
    }


def _attachments(message: Message, shop: Shop) -> dict[str, Any]:
    proposal = message.proposal
    return {
        "citations": message.citations,
        "choices": message.choices,
        "proposal": proposal
        and {
            "id": str(proposal.pk),
            "kind": str(proposal.kind),
            "order_id": proposal.terms["order_id"],
            "amount": proposal.terms.get("amount"),
            "currency": proposal.terms.get("currency"),
            "summary": message.proposal_summary,
            "expires_at": proposal.expires_at.isoformat(),
            "status": str(proposal.status_at(shop.now())),
        },
    }
