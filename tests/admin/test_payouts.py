import csv

import pytest

from tests.admin.staff import Staff
from tests.factories import make_approved_refund
from tests.workers import run_queued_tasks
from tools.connectors.webhooks import DID_NOT_ANSWER
from tools.discrepancies import flag
from tools.models import AuditEntry, Discrepancy, DiscrepancyKind

QUEUE = "tools/refund"


def sent(gateway, *script):
    gateway.script.extend(script)
    refund = make_approved_refund()
    run_queued_tasks()
    return refund


def test_a_failed_payout_is_retried(staff, gateway):
    refund = sent(gateway, "failed")
    assert staff.rows(QUEUE, tab="trouble") == [refund]

    staff.press("retry", refund)
    run_queued_tasks()

    assert [payout.status for payout in staff.open(refund).context["payouts"]] == ["failed", "paid"]
    assert len(gateway.payments) == 1


def test_a_failed_payout_is_recorded_as_paid_by_hand(staff, gateway):
    refund = sent(gateway, "failed")

    staff.press("paid-by-hand", refund, reference="TX-9")

    assert (refund.status, refund.payout_reference) == ("paid", "TX-9")


def test_an_unknown_payout_can_be_settled_but_not_retried(staff, gateway):
    refund = sent(gateway, *["reply_lost"] * 9)

    assert staff.buttons(refund) == ["ask", "found-paid", "found-unpaid"]
    assert "Do not pay by another route" in staff.open(refund).text
    staff.press("retry", refund)
    assert refund.status == "unknown"


@pytest.mark.parametrize(
    ("button", "fields", "status"),
    [("found-paid", {"reference": "T-1"}, "paid"), ("found-unpaid", {"note": "Absent."}, "failed")],
)
def test_finance_settles_an_unknown_payout(staff, gateway, button, fields, status):
    refund = sent(gateway, *["reply_lost"] * 9)

    assert Staff.who_may("view_refund", "decide_refund").press(button, refund).status_code == 403
    staff.press(button, refund, **fields)

    assert refund.status == status


def test_asking_the_gateway_settles_what_it_has_since_paid(staff, gateway):
    refund = sent(gateway, "pending")
    gateway.statuses = dict.fromkeys(gateway.statuses, "paid")

    staff.press("ask", refund)
    run_queued_tasks()

    assert staff.open(refund).context["refund"].status == "paid"


def test_what_the_gateway_will_pay_cannot_be_ticked_off_in_bulk(staff, gateway):
    refund = make_approved_refund()
    [row] = staff.rows(QUEUE, tab="pay")

    staff.post(f"{QUEUE}/bulk/paid", tab="pay", row=f"{row.pk} {row.stamp}", reference="TX")

    assert staff.rows(QUEUE, tab="pay") == [refund]


def test_a_discrepancy_shows_on_its_refund_until_it_is_resolved(staff):
    refund = make_approved_refund()
    flag(refund, DiscrepancyKind.OVERDRAWN)
    [found] = staff.rows("tools/discrepancy")
    assert "more has gone back" in staff.open(refund).text

    staff.press("resolve", found, note="The buyer returned the difference.")

    assert not Discrepancy.objects.filter(resolved_at=None).exists()
    assert "more has gone back" not in staff.open(refund).text


def test_finance_exports_a_period_and_that_is_audited(staff, shop):
    refund = make_approved_refund()
    today = shop.day_of(refund.created_at)

    def exported(**period):
        content = b"".join(staff.post(f"{QUEUE}/export", **period).streaming_content)
        return [
            row["refund_id"] for row in csv.DictReader(content.decode("utf-8-sig").splitlines())
        ]

    assert exported() == exported(first_day=today, last_day=today) == [str(refund.pk)]
    assert exported(last_day="2020-01-01") == []
    assert AuditEntry.objects.filter(action="ledger_exported", actor_name="admin").count() == 3
    assert Staff.who_may("view_refund").post(f"{QUEUE}/export").status_code == 403


@pytest.mark.parametrize("day", ["soon", "0001-01-01", "9999-12-31"])
def test_an_impossible_period_is_explained(staff, day):
    assert "Give two dates" in staff.post(f"{QUEUE}/export", first_day=day).text


def test_a_cause_is_shown_in_the_readers_language(staff, gateway):
    refund = sent(gateway, "failed")
    refund.payouts.update(cause=f"{DID_NOT_ANSWER}: ReadTimeout")
    staff.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"

    page = staff.open(refund).text

    assert "店铺没有响应: ReadTimeout" in page
    assert DID_NOT_ANSWER not in page
