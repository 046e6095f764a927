"""The words and colours in which pages show statuses and audit actions."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

# Amber waits for staff, blue for somebody else. Whatever is missing here is grey.
TONES = {
    **dict.fromkeys(["unmapped", "previewed"], "warn"),
    **dict.fromkeys(["checking", "importing", "queued"], "info"),
    **dict.fromkeys(["imported", "created", "updated", "accepted"], "good"),
    **{"running": "info", "finished": "good", "passed": "good", "error": "warn"},
    **dict.fromkeys(["in_review", "approved", "requested", "open", "max_steps"], "warn"),
    **dict.fromkeys(["awaiting_return", "awaiting_cancellation", "paying", "pending"], "info"),
    **dict.fromkeys(["sending", "shipped", "claimed", "with_staff"], "info"),
    **dict.fromkeys(["paid", "applied", "delivered", "final_answer", "confirmed", "up"], "good"),
    **dict.fromkeys(["failed", "unknown", "model_error", "empty_answer", "high", "down"], "bad"),
}

ACTIONS = {
    "opened": pgettext_lazy("event", "Opened"),
    "approved": _("Approved"),
    "approved_less": _("Approved for less"),
    "rejected": _("Rejected"),
    "withdrawn": _("Withdrawn"),
    "tracking_given": _("Return tracking number given"),
    "received": _("Goods received"),
    "paid": _("Paid"),
    "held": _("Held: the order no longer covers it"),
    "lapsed": _("Lapsed: the goods were never sent"),
    "retried": _("Payout retried"),
    "payout_sending": _("Sent to the gateway"),
    "payout_pending": _("Accepted by the gateway"),
    "payout_unknown": _("Payout unknown"),
    "payout_paid": _("Paid by the gateway"),
    "payout_failed": _("Payout failed"),
    "discrepancy_resolved": _("Discrepancy resolved"),
    "ledger_exported": _("Ledger exported"),
    "reported": _("Held: the shop reports a refund that may be this one"),
    "requested": _("Requested"),
    "replaced": _("Replaced by a newer request"),
    "applied": _("Applied"),
    "overtaken": _("Too late for the order"),
    "cancelled": _("The order was cancelled"),
    "not_cancelled": _("The order was not cancelled"),
    "claimed": _("Claimed"),
    "replied": _("Replied"),
    "noted": _("Note added"),
    "contact_given": _("Contact details given"),
    "refund_started": _("Refund started"),
    "handed_back": _("Handed back"),
    "closed": _("Closed"),
    "settings_changed": _("Settings changed"),
    "event_resent": _("Event resent"),
    "key_created": _("API key created"),
    "key_revoked": _("API key revoked"),
    "buyer_forgotten": _("A buyer's memory erased"),
    "revealed": _("Personal details shown"),
}
