"""Refunds through Stripe."""

from typing import Any

import stripe
from django.conf import settings
from django.utils.translation import gettext_noop

from tools import money
from tools.connectors.gateway import TIMEOUT_SECONDS, Report, unknown
from tools.errors import InvalidInput
from tools.models import Payout, PayoutStatus

OTHER_CURRENCY = gettext_noop("The payment was made in another currency")
NOT_A_PAYMENT = gettext_noop(
    "The order's payment_reference is not a Stripe payment (pi_… or ch_…)."
)
INEXACT = gettext_noop("Stripe cannot pay exactly this amount")
STATUSES = {
    "succeeded": PayoutStatus.PAID,
    "failed": PayoutStatus.FAILED,
    "canceled": PayoutStatus.FAILED,
}
# Stripe has looked at the request and done nothing. After any other error it may still pay.
REFUSALS = (
    stripe.InvalidRequestError,
    stripe.CardError,
    stripe.AuthenticationError,
    stripe.PermissionError,
)


class StripeGateway:
    keeps_records = True

    def __init__(self) -> None:
        stripe.enable_telemetry = False
        self._api = stripe.StripeClient(
            settings.SHOPAGENT_STRIPE_KEY,
            base_addresses={"api": settings.SHOPAGENT_STRIPE_URL},
            max_network_retries=0,
            http_client=stripe.RequestsClient(timeout=TIMEOUT_SECONDS),
        ).v1

    def pay(self, payout: Payout) -> Report:
        try:
            parameters: Any = {
                **_payment(payout),
                "amount": _amount(payout),
                "metadata": {"refund_id": str(payout.refund_id), "payout_id": str(payout.pk)},
            }
            self._require_same_currency(payout)
            refund = self._api.refunds.create(parameters, {"idempotency_key": str(payout.pk)})
        except InvalidInput as error:
            return Report(PayoutStatus.FAILED, cause=str(error))
        except stripe.StripeError as error:
            # On a later attempt, a refusal says nothing of the first, which may still be running.
            refused = isinstance(error, REFUSALS) and error.http_status != 409
            replayed = (error.headers or {}).get("Idempotent-Replayed")
            if refused and (replayed or not payout.checks):
                return Report(PayoutStatus.FAILED, cause=_cause(error))
            return unknown(_cause(error))
        return _report(refund)

    def look_up(self, payout: Payout) -> Report | None:
        """Stripe forgets a key after a day, so only its list shows whether a resend is safe."""
        try:
            parameters: Any = {**_payment(payout), "limit": 100}
            for refund in self._api.refunds.list(parameters).auto_paging_iter():
                if payout_id(refund.to_dict()) == str(payout.pk):
                    return _report(refund)
        except InvalidInput:
            return None
        except stripe.StripeError as error:
            return unknown(_cause(error))
        return None

    def _require_same_currency(self, payout: Payout) -> None:
        """A refund names no currency, so in another one the same figure would be another sum."""
        payments = self._api.charges if "charge" in _payment(payout) else self._api.payment_intents
        paid_in = payments.retrieve(payout.payment_reference).currency.upper()
        if paid_in != payout.currency:
            raise InvalidInput(f"{OTHER_CURRENCY}: {paid_in}")


def payout_id(refund: dict[str, Any]) -> str | None:
    return (refund.get("metadata") or {}).get("payout_id")


def verified_event_object(body: bytes, signature: str) -> dict[str, Any]:
    """What a webhook event is about. Raises `InvalidInput` unless Stripe signed these bytes."""
    try:
        event = stripe.Webhook.construct_event(
            body, signature, settings.SHOPAGENT_STRIPE_WEBHOOK_SECRET
        )
    except (stripe.SignatureVerificationError, ValueError) as error:
        raise InvalidInput("The Stripe-Signature header does not match the body.") from error
    return dict(event.to_dict().get("data", {}).get("object", {}))


def _payment(payout: Payout) -> dict[str, str]:
    reference = payout.payment_reference
    if not reference.startswith(("pi_", "ch_", "py_")):
        raise InvalidInput(NOT_A_PAYMENT)
    return {"payment_intent" if reference.startswith("pi_") else "charge": reference}


def _amount(payout: Payout) -> int:
    """The amount in Stripe's unit, which for a few currencies is not ISO 4217's."""
    amount, currency = payout.amount, payout.currency
    if currency == "ISK":
        return amount * 100
    step = 100 if currency == "MGA" else 10 if money.decimals(currency) == 3 else 1
    # Stripe's documents give UGX both with and without decimals.
    if currency == "UGX" or amount % step:
        figure = money.decimal_string(amount, currency)
        raise InvalidInput(f"{INEXACT}: {figure} {currency}")
    return amount // 100 if currency == "MGA" else amount


def _report(refund: stripe.Refund) -> Report:
    fields = refund.to_dict()
    cause = fields.get("failure_reason") or fields.get("pending_reason") or ""
    return Report(STATUSES.get(refund.status or "", PayoutStatus.PENDING), refund.id, cause)


def _cause(error: stripe.StripeError) -> str:
    if isinstance(error, stripe.APIConnectionError):
        return gettext_noop("Stripe did not answer.")
    return f"Stripe: {error.user_message or type(error).__name__}"
