from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from tests.admin.staff import Staff, url_of
from tests.factories import STAFF, line, make_order, make_refund
from tools.decisions import RefundRequest
from tools.models import Order, Refund
from tools.refunds import approve_refund, receive_goods, start_refund

QUEUE = "tools/refund"


def over_the_limit(order_id="A1", **order):
    make_order(order_id, total="600.00", **order)
    return make_refund(order_id)


@pytest.fixture
def refund(shop):
    return over_the_limit()


def ticked(staff, tab):
    return [f"{row.pk} {row.stamp}" for row in staff.rows(QUEUE, tab=tab)]


def test_the_queue_holds_what_needs_review_oldest_first(staff):
    first, second = over_the_limit("A1"), over_the_limit("A2")
    make_order("A3", total="10.00")
    automatic = make_refund("A3")

    assert staff.rows(QUEUE) == [first, second]
    assert staff.rows(QUEUE, tab="return") == [automatic]
    assert staff.rows(QUEUE, tab="all") == [automatic, second, first]


def test_a_refund_is_found_by_its_id_its_order_or_its_buyer(staff, refund):
    make_order("B7", buyer_id="B2")
    make_refund("B7", buyer="B2")

    for term in (str(refund), str(refund.pk), "#a1", "B1"):
        assert staff.rows(QUEUE, q=term) == [refund]


def test_the_page_shows_the_arithmetic_and_why_it_needs_review(staff):
    lines = [line("K1", "700.00", title="Kettle")]
    page = staff.open(over_the_limit(lines=lines, discount="110.00", shipping_fee="10.00")).text

    for shown in ("Kettle", "¥700.00", "¥590.00", "¥10.00", "exceed the automatic limit"):
        assert shown in page


def test_the_page_knows_a_buyer_without_an_id_by_their_e_mail(staff):
    refunds = [
        start_refund(order=order, request=RefundRequest(), staff=STAFF)
        for number, email in enumerate(["li@shop.example", "LI@shop.example", "wu@shop.example"])
        for order in [make_order(f"G{number}00", buyer_id="guest", email=email)]
    ]
    for model in (Order, Refund):
        model.objects.update(buyer_id="")

    page = staff.open(refunds[0]).text

    assert ("G100" in page, "G200" in page) == (True, False)


def test_a_refund_goes_from_review_to_paid(staff, refund):
    staff.press("approve", refund)
    staff.press("receive", refund)
    staff.press("paid", refund, reference="TX-1")

    assert (refund.status, refund.payout_reference) == ("paid", "TX-1")
    assert [entry.actor_name for entry in refund.audit_entries.all()] == ["", *["admin"] * 3]


def test_approving_less_takes_major_units_and_a_reason(staff, refund):
    page = staff.press("approve-less", refund, amount="450.50", note="The lid is missing.")

    assert (refund.status, refund.amount) == ("awaiting_return", 450_50)
    assert "−CN¥149.50" in page.text


@pytest.mark.parametrize("amount", ["600.01", "0", "-1", "1.005", "lots", "NaN", "1e99", ""])
def test_a_bad_amount_changes_nothing_and_keeps_the_reason(staff, refund, amount):
    page = staff.press("approve-less", refund, amount=amount, note="The lid is missing.")

    assert (refund.status, refund.amount) == ("in_review", 600_00)
    assert 'role="alert"' in page.text
    assert "The lid is missing." in page.text


def test_rejecting_needs_a_reason(staff, refund):
    staff.press("reject", refund, note=" ")
    assert refund.status == "in_review"

    staff.press("reject", refund, note="It was used.")
    assert (refund.status, refund.audit_entries.last().note) == ("rejected", "It was used.")


def test_a_stale_page_cannot_overturn_a_colleagues_decision(staff, refund):
    page = staff.open(refund)
    approve_refund(refund=refund, actor=STAFF)

    answer = staff.press("reject", refund, page=page, note="No.")

    assert refund.status == "awaiting_return"
    assert "changed while your page was open" in answer.text


def test_people_acting_at_once_make_one_decision(transactional_db, staff, refund):
    seen = staff.open(refund).context["stamp"]
    clerks = [Staff.who_may("view_refund", "decide_refund") for _ in range(6)]

    def press(clerk, name):
        try:
            return clerk.post(f"{QUEUE}/{refund.pk}/do/{name}", seen=seen, note="No.").text
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(clerks)) as pool:
        pages = list(pool.map(press, clerks, ["approve", "reject"] * 3))

    assert refund.audit_entries.exclude(action="opened").count() == 1
    assert sum("changed while your page was open" in page for page in pages) == 5


def test_a_held_refund_says_what_the_order_still_covers(staff, refund):
    page_before = staff.open(refund)
    approve_refund(refund=refund, actor=STAFF)
    receive_goods(refund=refund, actor=STAFF)
    make_order(total="600.00", refunded="100.00")

    page = staff.open(refund).text
    assert "then held" in page
    assert "covers only CN¥500.00" in page

    staff.press("reject", refund, page=page_before, note="No.")
    assert refund.status == "in_review"


def test_bulk_approval_skips_what_has_changed_and_says_so(staff):
    first, second = over_the_limit("A1"), over_the_limit("A2")
    rows = ticked(staff, "review")
    staff.press("reject", first, note="No.")

    page = staff.post(f"{QUEUE}/bulk/approve", tab="review", row=rows).text

    assert staff.rows(QUEUE, tab="return") == [second]
    assert f"{first}: It changed" in page
    assert f"{second}: Approved." in page


def test_bulk_rejection_needs_a_reason(staff, refund):
    staff.post(f"{QUEUE}/bulk/reject", tab="review", row=ticked(staff, "review"))

    assert staff.rows(QUEUE) == [refund]


@pytest.mark.parametrize(
    ("name", "needs"),
    [
        *((name, "decide_refund") for name in ("approve", "approve-less", "reject")),
        ("receive", "receive_refund"),
        ("paid", "pay_refund"),
    ],
)
def test_each_action_needs_its_own_permission(refund, name, needs):
    others = {"view_refund", "decide_refund", "receive_refund", "pay_refund"} - {needs}
    clerk = Staff.who_may(*others)

    assert name not in clerk.buttons(refund)
    assert clerk.press(name, refund).status_code == 403
    assert clerk.post(f"{QUEUE}/bulk/{name}", tab="review").status_code == 403


def test_nothing_is_done_by_a_link_edited_by_hand_or_deleted(staff, refund):
    url, client = url_of(refund), staff.client

    assert client.get(f"{url}/do/approve/").status_code == 405
    assert client.post(f"{url}/change/", {"amount": 1}).status_code == 405
    assert client.post(f"{url}/delete/", {"post": "yes"}).status_code == 404
    assert client.get(f"/admin/{QUEUE}/add/").status_code == 404
