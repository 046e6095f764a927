"""Signed requests to the shop's own system, by the Standard Webhooks specification."""

import json
from typing import Any

import httpx2
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_noop
from standardwebhooks import Webhook

from tools import money
from tools.connectors.gateway import TIMEOUT_SECONDS, Report, unknown
from tools.models import Payout, PayoutStatus

ANSWERED_WITH_AN_ERROR = gettext_noop("The shop answered with an error")
DID_NOT_ANSWER = gettext_noop("The shop did not answer")
ANSWERS = (PayoutStatus.PAID, PayoutStatus.PENDING, PayoutStatus.FAILED)


def post_signed(url: str, *, webhook_id: str, payload: dict[str, Any]) -> httpx2.Response:
    """Raises `httpx2.HTTPError` unless the answer is a 2xx. A redirect is not followed."""
    body, now = json.dumps(payload, ensure_ascii=False), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "webhook-id": webhook_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.SHOPAGENT_WEBHOOK_SECRET).sign(webhook_id, now, body),
    }
    response = httpx2.post(url, content=body.encode(), headers=headers, timeout=TIMEOUT_SECONDS)
    return response.raise_for_status()


class WebhookGateway:
    """The shop pays. Posting the same `webhook-id` again is also how to ask what became of it."""

    keeps_records = False

    def pay(self, payout: Payout) -> Report:
        payload = {
            "refund_id": str(payout.refund_id),
            "order_id": payout.refund.order.number,
            "amount": money.decimal_string(payout.amount, payout.currency),
            "currency": payout.currency,
            "payment_reference": payout.payment_reference,
        }
        try:
            answer = post_signed(
                settings.SHOPAGENT_PAYOUT_URL, webhook_id=str(payout.pk), payload=payload
            ).json()
        except httpx2.HTTPStatusError as error:
            return unknown(f"{ANSWERED_WITH_AN_ERROR}: HTTP {error.response.status_code}")
        except httpx2.HTTPError as error:
            return unknown(f"{DID_NOT_ANSWER}: {type(error).__name__}")
        except ValueError:
            return unknown(gettext_noop("The shop's answer is not JSON."))
        if not isinstance(answer, dict) or answer.get("status") not in ANSWERS:
            return unknown(
                gettext_noop("The shop's answer has no status of paid, pending or failed.")
            )
        reference, cause = (str(answer.get(name) or "") for name in ("reference", "reason"))
        return Report(PayoutStatus(answer["status"]), reference, cause)

    def look_up(self, payout: Payout) -> Report | None:
        accepted = payout.status in (PayoutStatus.PENDING, PayoutStatus.PAID)
        return self.pay(payout) if accepted and not payout.settled_by_hand else None
