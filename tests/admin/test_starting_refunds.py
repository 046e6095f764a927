import pytest

from tests.admin.staff import Staff, url_of
from tests.chat import Chat
from tests.factories import days_ago, line, make_order, propose_refund
from tools.models import Refund, Ticket

ONE_MUG = {"quantity:MUG": 1, "reason_code": "changed_mind"}


@pytest.fixture
def order(shop):
    lines = [line("POT", "60.00"), line("MUG", "20.00", 2)]
    return make_order(total="90.00", discount="10.00", lines=lines)


def submit(staff, order, query="", **fields):
    return staff.client.post(f"{url_of(order)}/refund/{query}", ONE_MUG | fields, follow=True)


def stamp(staff, order, **fields):
    return submit(staff, order, **fields).context["preview"].stamp


def test_the_preview_prices_items_and_changes_nothing(staff, order):
    assert "Start a refund of CN¥90.00" in staff.client.get(f"{url_of(order)}/refund/").text
    assert "Start a refund of CN¥18.00" in submit(staff, order).text
    assert not Refund.objects.exists()


def test_the_buyer_hears_of_a_refund_started_from_their_ticket(staff, chat, order):
    chat.say("I want to talk to a person")
    ticket = Ticket.objects.get()

    page = submit(staff, order, f"?ticket={ticket.pk}", start=stamp(staff, order))

    refund = Refund.objects.get()
    assert (refund.amount, refund.started_by, refund.status) == (18_00, "admin", "awaiting_return")
    assert list(page.context["refunds"]) == [refund]
    assert "18.00" in chat.messages()[-1]["text"]


def test_a_double_click_starts_one_refund(staff, order):
    seen = stamp(staff, order)
    submit(staff, order, start=seen)

    assert "The figures have changed" in submit(staff, order, start=seen).text
    assert Refund.objects.count() == 1


def test_the_buyers_open_proposal_cannot_repeat_it(staff, chat, order):
    proposal = propose_refund(items=[{"sku": "MUG", "quantity": 1}])
    submit(staff, order, start=stamp(staff, order))

    chat.send(confirm=str(proposal.pk))

    assert Refund.objects.count() == 1


def test_only_the_price_that_was_shown_is_started(staff, order):
    submit(staff, order, start=stamp(staff, order), **{"quantity:POT": 1})

    assert not Refund.objects.exists()


def test_a_late_refund_waits_for_approval(staff):
    order = make_order(delivered_at=days_ago(15).isoformat(), lines=[line("MUG", "100.00")])

    submit(staff, order, start=stamp(staff, order))

    assert Refund.objects.get().status == "in_review"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"quantity:MUG": 0}, "at least one item"),
        ({"quantity:MUG": 3}, "less than or equal to 2"),
        ({"amount": "18.01"}, "more than is left"),
        ({"amount": "0"}, "above zero"),
        ({"amount": "1.005"}, "more decimals"),
    ],
)
def test_what_cannot_be_refunded_names_the_cause(staff, order, fields, cause):
    page = submit(staff, order, **fields)

    assert cause in page.text
    assert page.context["preview"] is None


@pytest.mark.parametrize("stranger", ["B2", None])
def test_a_refund_is_never_told_to_somebody_else(staff, order, stranger):
    Chat(stranger).say("I want to talk to a person")

    assert submit(staff, order, f"?ticket={Ticket.objects.get().pk}").status_code == 404


def test_it_takes_its_own_permission(order):
    assert submit(Staff.who_may("view_order", "change_ticket"), order).status_code == 403


def test_only_a_signed_in_buyers_ticket_offers_a_refund(staff, chat, order):
    chat.say("I want to talk to a person")
    ticket = Ticket.objects.get()
    ticket.orders.add(order)
    assert f"/refund/?ticket={ticket.pk}" in staff.open(ticket).text

    Ticket.objects.update(buyer_id="")

    assert "/refund/?ticket=" not in staff.open(ticket).text
