"""A person's conversations, and what the agent remembers of them, as JSON values."""

from collections import defaultdict
from typing import Any

from django.db.models import F

from conversations.models import Buyer, Message, Session
from tools.privacy.person import Person


def export(person: Person) -> dict[str, list[Any]]:
    transcripts = defaultdict(list)
    messages = Message.objects.filter(session__in=person.session_keys).order_by("turn_number", "pk")
    for message in messages.values(
        "session", "role", "text", "photo", "created_at", rating=F("turn__rating")
    ):
        transcripts[message["session"]].append({k: v for k, v in message.items() if k != "session"})
    sessions = Session.objects.filter(pk__in=person.session_keys).order_by("created_at")
    return {
        "conversations": [
            {
                "session_id": session.public_id,
                "created_at": session.created_at,
                "summary": session.summary,
                "messages": transcripts[session.key],
            }
            for session in sessions
        ],
        "memory": [buyer.profile for buyer in Buyer.objects.filter(buyer_id=person.buyer_id)],
    }
