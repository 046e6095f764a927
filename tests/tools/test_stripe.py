import json

import pytest
from stripe import WebhookSignature

from tests.factories import days_ago, make_approved_refund, status_of
from tests.gateways import Stripe
from tests.workers import run_queued_tasks
from tools.tasks import reconcile


@pytest.fixture
def stripe(shop, settings, monkeypatch):
    monkeypatch.setattr("tools.tasks.FIRST_RETRY_SECONDS", 0)
    with Stripe() as server:
        settings.SHOPAGENT_PAYOUT = "stripe"
        settings.SHOPAGENT_STRIPE_URL = server.url
        settings.SHOPAGENT_STRIPE_KEY = "sk_test_loopback"
        settings.SHOPAGENT_STRIPE_WEBHOOK_SECRET = "whsec_loopback"
        yield server


def sent(stripe, *script, payment_reference="pi_1", **order):
    stripe.script.extend(script)
    refund = make_approved_refund(payment_reference=payment_reference, **order)
    run_queued_tasks()
    return refund


def post_event(client, refund, secret="whsec_loopback"):
    body = json.dumps({"object": "event", "type": "refund.updated", "data": {"object": refund}})
    signature = WebhookSignature.generate_signature_header(payload=body, secret=secret)
    headers = {"Stripe-Signature": signature}
    return client.post("/api/webhooks/stripe", body, "application/json", headers=headers)


@pytest.mark.parametrize(
    ("currency", "total", "amount"),
    [("USD", "12.34", 1234), ("JPY", "1200", 1200), ("KWD", "1.230", 1230), ("ISK", "5", 500)],
)
def test_the_amount_is_sent_in_stripes_unit(stripe, currency, total, amount):
    stripe.currency = currency.lower()
    refund = sent(stripe, currency=currency, total=total)
    assert (status_of(refund), refund.payout_reference) == ("paid", "re_0")
    assert stripe.refunds[0]["amount"] == amount


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ({"currency": "KWD", "total": "1.234"}, "cannot pay exactly"),
        ({"currency": "UGX", "total": "500"}, "cannot pay exactly"),
        ({"currency": "USD"}, "another currency: CNY"),
        ({"payment_reference": "paypal-1"}, "not a Stripe payment"),
    ],
)
def test_what_stripe_would_pay_wrongly_is_never_sent(stripe, order, cause):
    refund = sent(stripe, **order)
    assert (status_of(refund), stripe.refunds) == ("failed", [])
    assert cause in refund.payouts.get().cause


def test_a_refusal_is_a_failure(stripe):
    assert status_of(sent(stripe, "refused")) == "failed"


@pytest.mark.parametrize("fault", ["never_arrives", "reply_lost", "http_500"])
def test_a_lost_reply_ends_in_one_refund(stripe, fault):
    refund = sent(stripe, fault)
    assert (status_of(refund), len(stripe.refunds)) == ("paid", 1)
    assert not refund.audit_entries.filter(new_status="failed").exists()


def test_a_key_that_stripe_has_forgotten_does_not_pay_again(stripe, time_machine):
    refund = sent(stripe, "pending")
    stripe.keys.clear()
    stripe.refunds[0]["status"] = "succeeded"
    time_machine.move_to(days_ago(-2))
    reconcile()
    run_queued_tasks()
    assert (status_of(refund), len(stripe.refunds)) == ("paid", 1)


def test_reconciliation_finds_a_refund_that_failed_after_it_succeeded(stripe, time_machine):
    refund = sent(stripe)
    stripe.refunds[0] |= {"status": "failed", "failure_reason": "lost_or_stolen_card"}
    time_machine.move_to(days_ago(-20))
    reconcile()
    run_queued_tasks()
    assert (status_of(refund), refund.payouts.get().cause) == ("failed", "lost_or_stolen_card")


def test_events_that_repeat_or_come_out_of_order_give_stripes_current_state(stripe, client):
    refund = sent(stripe, "pending")
    succeeded = stripe.refunds[0] | {"status": "succeeded"}
    stripe.refunds[0]["status"] = "failed"
    for event in (stripe.refunds[0], succeeded, succeeded):
        assert post_event(client, event).status_code == 200
        run_queued_tasks()
    assert status_of(refund) == "failed"
    assert not refund.audit_entries.filter(new_status="paid").exists()


def test_an_event_that_stripe_did_not_sign_is_refused(stripe, client):
    assert post_event(client, {}, secret="whsec_other").status_code == 400
