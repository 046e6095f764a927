"""What staff pages call the tools and their errors. A shop's own tool goes by its name."""

from django.utils.translation import gettext_lazy as _

from conversations.tracing import MODEL_ERROR
from tools.results import ErrorCode

TOOL_LABELS = {
    "get_order": _("Read an order"),
    "list_orders": _("List orders"),
    "track_shipping": _("Track a parcel"),
    "cancel_order": _("Cancel an order"),
    "change_address": _("Change the address"),
    "quote_refund": _("Quote a refund"),
    "create_refund": _("Propose a refund"),
    "refund_status": _("Refund progress"),
    "add_return_tracking": _("Record a return parcel"),
    "withdraw_refund": _("Withdraw a refund request"),
    "query_policy": _("Search the policies"),
    "check_stock": _("Check stock"),
    "handoff_to_human": _("Hand off to staff"),
}
ERROR_LABELS = {
    MODEL_ERROR: _("Model error"),
    ErrorCode.UNKNOWN_TOOL: _("No such tool"),
    ErrorCode.BAD_JSON: _("Unreadable arguments"),
    ErrorCode.BAD_TYPE: _("Bad argument"),
    ErrorCode.MISSING_ARGUMENT: _("Missing argument"),
    ErrorCode.UNKNOWN_ARGUMENT: _("Unknown argument"),
    ErrorCode.BAD_ENUM: _("Not one of the choices"),
    ErrorCode.WRITE_NOT_ALLOWED: _("The shop is read-only"),
    ErrorCode.LOGIN_REQUIRED: _("Not signed in"),
    ErrorCode.NOT_FOUND: _("Nothing found"),
    ErrorCode.NOT_ELIGIBLE: _("Refused by the rules"),
    ErrorCode.TIMEOUT: _("Timed out"),
    ErrorCode.TOOL_ERROR: _("The tool failed"),
}


def tool_label(name: str) -> str:
    return str(TOOL_LABELS.get(name, name))


def error_label(code: str) -> str:
    return str(ERROR_LABELS.get(code, code))
