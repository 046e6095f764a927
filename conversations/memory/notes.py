"""The part of memory that a model is shown in one turn, and how much of it a reply may rest on."""

from dataclasses import dataclass
from typing import Any

from conversations.intents import Intent
from conversations.memory.profile import Conversation
from conversations.memory.recall import Recollection, recollect
from conversations.memory.summary import Summary
from conversations.memory.window import Said
from conversations.models import Turn
from conversations.understanding import Reading
from tools.models import Shop

# Open refunds and tickets add nothing to these, nor to a turn that has its order's own facts.
SELF_CONTAINED = (Intent.POLICY, Intent.STOCK, Intent.LIST_ORDERS)


@dataclass(frozen=True)
class Notes:
    shop: Shop
    # This session's turns that have left the window.
    summary: Summary
    buyer: Recollection
    recalled: list[Conversation]

    def data(self) -> dict[str, Any]:
        """Empty if there is nothing to say."""
        parts = {
            "earlier_in_this_chat": self.summary.model_dump(mode="json", exclude_defaults=True),
            "preferences": self.buyer.profile.preferences,
            "recent_topics": self.buyer.profile.recent_topics,
            "open_refunds": self.buyer.open_refunds,
            "open_tickets": self.buyer.open_tickets,
            "earlier_chats": [
                {
                    "day": self.shop.day_of(each.at).isoformat(),
                    "topics": each.topics,
                    "order_ids": each.order_ids,
                    "buyer_said": each.quotes,
                }
                for each in self.recalled
            ],
        }
        return {name: part for name, part in parts.items() if part}

    def told(self) -> str:
        """What a reply may repeat: order and ticket numbers, and this session's own amounts."""
        amounts = self.summary.amounts_stated
        order_ids = [
            *(each.order_id for each in self.summary.asked),
            *(each.order_id for each in amounts),
            *(refund["order_id"] for refund in self.buyer.open_refunds),
            *(order_id for each in self.recalled for order_id in each.order_ids),
        ]
        return "\n".join(
            [
                *(f"Order #{number.removeprefix('#')}." for number in order_ids if number),
                *(f"Ticket #{ticket['ticket_id']}." for ticket in self.buyer.open_tickets),
                *(f"{each.amount} {each.currency}." for each in amounts),
            ]
        )


def notes_for(turn: Turn, reading: Reading, history: list[Said]) -> Notes:
    session = turn.session
    window_start = history[0].turn_number if history else turn.number
    summary = Summary.model_validate(session.summary).before(window_start)
    chatting = reading.intent == Intent.SMALLTALK and turn.number > 1
    profile_only = chatting or bool(reading.order_ids) or reading.intent in SELF_CONTAINED
    buyer = recollect(session, profile_only=profile_only)
    recalled = buyer.profile.relevant_to(turn.question)
    if not recalled and not profile_only:
        # "Any news?" shares no word with the conversation that it continues.
        recalled = buyer.profile.conversations[:1]
    return Notes(turn.shop, summary, buyer, recalled)
