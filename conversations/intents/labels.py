from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Intent(TextChoices):
    ORDER_STATUS = "order_status", _("Order status")
    TRACK_SHIPPING = "track_shipping", _("Track a parcel")
    LIST_ORDERS = "list_orders", _("List orders")
    POLICY = "policy", _("Policy question")
    REFUND = "refund", _("Refund request")
    REFUND_STATUS = "refund_status", _("Refund progress")
    CANCEL_ORDER = "cancel_order", _("Cancel an order")
    CHANGE_ADDRESS = "change_address", _("Change the address")
    STOCK = "stock", _("Stock question")
    HANDOFF = "handoff", _("Ask for a person")
    SMALLTALK = "smalltalk", _("Small talk")
    OTHER = "other", _("Something else")


NO_REQUEST = frozenset({Intent.SMALLTALK, Intent.OTHER})
LOOKUPS = frozenset({Intent.ORDER_STATUS, Intent.TRACK_SHIPPING})


class Topic(TextChoices):
    """What examples are filed under: an intent, or a part of one that needs its own answer."""

    ORDER_STATUS = "order_status", _("Order status")
    TRACK_SHIPPING = "track_shipping", _("Track a parcel")
    NOT_RECEIVED = "not_received", _("Parcel not received")
    LIST_ORDERS = "list_orders", _("List orders")
    POLICY = "policy", _("Policy question")
    REFUND = "refund", _("Refund request")
    REFUND_QUOTE = "refund_quote", _("What a refund would come to")
    REFUND_STATUS = "refund_status", _("Refund progress")
    WITHDRAW_REFUND = "withdraw_refund", _("Withdraw a refund request")
    RETURN_TRACKING = "return_tracking", _("Goods sent back")
    CANCEL_ORDER = "cancel_order", _("Cancel an order")
    CHANGE_ADDRESS = "change_address", _("Change the address")
    STOCK = "stock", _("Stock question")
    HANDOFF = "handoff", _("Ask for a person")
    COMPLAINT = "complaint", _("Anger or a complaint")
    GREETING = "greeting", _("Greeting")
    THANKS = "thanks", _("Thanks")
    GOODBYE = "goodbye", _("Goodbye")
    ACKNOWLEDGEMENT = "acknowledgement", _("Acknowledgement")
    NEVER_MIND = "never_mind", _("Never mind")
    SMALLTALK = "smalltalk", _("Small talk")
    OTHER = "other", _("Something else")

    @property
    def intent(self) -> Intent:
        return PARTS_OF_INTENTS.get(self) or Intent(self.value)


PARTS_OF_INTENTS = {
    Topic.NOT_RECEIVED: Intent.TRACK_SHIPPING,
    Topic.REFUND_QUOTE: Intent.REFUND,
    Topic.WITHDRAW_REFUND: Intent.REFUND_STATUS,
    Topic.RETURN_TRACKING: Intent.REFUND_STATUS,
    Topic.COMPLAINT: Intent.HANDOFF,
    Topic.GREETING: Intent.SMALLTALK,
    Topic.THANKS: Intent.SMALLTALK,
    Topic.GOODBYE: Intent.SMALLTALK,
    Topic.ACKNOWLEDGEMENT: Intent.SMALLTALK,
    Topic.NEVER_MIND: Intent.SMALLTALK,
}


@dataclass(frozen=True)
class Guess:
    intent: Intent
    topic: Topic
    sure: bool
    # The next likeliest intents, to offer as buttons.
    alternatives: tuple[Intent, ...] = ()
    # The second request, when the message holds two.
    also: "Guess | None" = None
    confidence: float = 1.0
