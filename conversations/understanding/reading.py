from dataclasses import dataclass

from conversations.focus import Request
from conversations.intents import Intent, Topic

ABOUT_AN_ORDER = frozenset(
    {
        Intent.ORDER_STATUS,
        Intent.TRACK_SHIPPING,
        Intent.REFUND,
        Intent.REFUND_STATUS,
        Intent.CANCEL_ORDER,
        Intent.CHANGE_ADDRESS,
    }
)


@dataclass(frozen=True)
class Reading:
    intent: Intent
    # The orders that the message is about: those it names, or the one under discussion.
    order_ids: tuple[str, ...] = ()
    # True if it is a request about an order, and it is not clear which.
    lacks_order: bool = False
    # What it asks for, with what earlier messages said of the same request.
    requests: tuple[Request, ...] = ()
    # What else it may mean, if the classifier is unsure.
    doubts: tuple[Intent, ...] = ()
    # True if it only adds to an earlier request.
    follows_up: bool = False
    upset: bool = False

    @property
    def topic(self) -> Topic:
        return self.requests[0].topic if self.requests else Topic(self.intent.value)


def is_about_an_order(request: Request) -> bool:
    return request.topic.intent in ABOUT_AN_ORDER


def lacks_order(request: Request) -> bool:
    return is_about_an_order(request) and not request.order_ids
