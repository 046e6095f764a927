from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django_q.models import OrmQ

from conversations import inbox
from conversations.tasks import sweep
from shopagent_site import environment
from shopagent_site.tasks import remove_expired
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.events import Endpoint
from tests.factories import STAFF, call_tool, days_ago, make_order, make_refund
from tests.gateways import WEBHOOK_SECRET
from tests.workers import run_queued_tasks
from tools import tickets
from tools.models import OutboundEvent, Shop, Ticket
from tools.proposals import confirm_proposal
from tools.refunds import receive_goods
from tools.tasks import sweep_events


@pytest.fixture
def endpoint(settings, shop):
    with Endpoint() as receiver:
        settings.SHOPAGENT_EVENTS_URL = receiver.url
        settings.SHOPAGENT_WEBHOOK_SECRET = WEBHOOK_SECRET
        yield receiver


def let_pass(**time):
    times = ("next_attempt_at", "give_up_at", "blocks_until")
    OutboundEvent.objects.update(**{name: F(name) - timedelta(**time) for name in times})
    sweep_events()
    run_queued_tasks()


def open_ticket(session="s1", shop=None):
    call_tool("handoff_to_human", session=session, shop=shop, summary="Help.")


def test_a_refund_is_reported_at_each_step_in_order(endpoint, api):
    make_order()
    receive_goods(refund=make_refund(), actor=STAFF)

    first, second = endpoint.received("refund")

    assert (first["status"], second["previous_status"]) == ("awaiting_return",) * 2
    assert second.items() >= api.get("/api/refunds").json()["results"][0].items()
    assert [event["type"] for event in endpoint.events] == ["refund.created", "refund.updated"]
    assert endpoint.events[0]["sequence"] < endpoint.events[1]["sequence"]


def test_the_shop_applies_the_change_that_it_is_told_of(endpoint, api):
    make_order(status="paid")
    confirm_proposal(call_tool("cancel_order", order_id="A1").proposal)

    [change] = endpoint.received("change")
    api.post(f"/api/changes/{change['id']}/apply", {}, content_type="application/json")

    assert [each["status"] for each in endpoint.received("change")] == ["requested", "applied"]


def test_a_background_reply_goes_out_with_its_trace_id(endpoint, chat):
    accepted = chat.say("Hello", background=True)

    question, reply = endpoint.received("message")

    assert (question["role"], reply["role"], reply["buyer_id"]) == ("buyer", "agent", "B1")
    assert reply.items() >= (accepted | chat.messages()[-1]).items()


def test_staff_replies_go_out_and_their_notes_do_not(endpoint, chat):
    chat.say("I want to talk to a person")
    inbox.reply(ticket=Ticket.objects.get(), actor=STAFF, text="Sam here.")
    tickets.add_note(ticket=Ticket.objects.get(), actor=STAFF, text="Rude.")

    reply = endpoint.received("message")[-1]

    assert (reply["role"], reply["text"]) == ("staff", "Sam here.")
    assert [(each["action"], each["conversation"]) for each in endpoint.received("ticket")] == [
        ("opened", reply["conversation"]),
        ("claimed", reply["conversation"]),
    ]


def test_news_goes_out_though_nobody_polls(endpoint, chat):
    order = make_order()
    chat.confirm(chat.say("I want to return order A1").get("proposal"))
    receive_goods(refund=order.refunds.get(), actor=STAFF)

    sweep()

    assert len(endpoint.received("message")) == len(chat.messages()) == 5


def test_nothing_is_stored_without_an_endpoint(chat):
    chat.say("I want to talk to a person")

    assert not OutboundEvent.objects.exists()
    assert not OrmQ.objects.filter(key="outbound").exists()


def test_neither_a_sandbox_nor_a_rolled_back_change_is_reported(endpoint):
    open_ticket(shop=Shop.objects.create(pk="sandbox"))
    with transaction.atomic():
        open_ticket("s2")
        transaction.set_rollback(True)

    assert endpoint.received("") == []


def test_events_wait_in_no_queue_of_payouts_or_chat(endpoint):
    open_ticket()

    assert list(OrmQ.objects.values_list("key", flat=True)) == ["outbound"]


def test_a_refused_event_is_sent_again_unchanged_and_ever_later(endpoint):
    endpoint.script += [500, 302]
    open_ticket()
    run_queued_tasks()

    sent = []
    for _ in range(5):
        let_pass(seconds=61)
        sent.append(len(endpoint.events))

    assert sent == [2, 2, 3, 3, 3]
    assert endpoint.events == endpoint.events[:1] * 3


def test_a_refused_event_holds_up_no_other(endpoint):
    endpoint.script += [400]
    open_ticket("s1")
    open_ticket("s2")

    assert len(endpoint.received("ticket")) == 2


def test_a_silent_endpoint_is_tried_once_a_sweep_and_then_gets_everything(endpoint):
    endpoint.script += [None]
    for number in range(5):
        open_ticket(f"s{number}")

    assert len(endpoint.received("ticket")) == 1
    let_pass(seconds=61)
    assert len({event["id"] for event in endpoint.events}) == 5


def test_an_event_is_given_up_then_resent_by_staff_then_deleted(endpoint):
    endpoint.script += [500]
    open_ticket()
    run_queued_tasks()
    let_pass(days=4)
    clerk = Staff.who_may("view_outboundevent", "resend_outboundevent")
    [event] = clerk.rows("tools/outboundevent", tab="failed", q="B1")

    assert Staff.who_may("view_outboundevent").buttons(event) == []
    clerk.post("tools/outboundevent/bulk/resend", tab="failed", row=event.pk)

    assert len(endpoint.received("ticket")) == 2
    assert endpoint.events[0] == endpoint.events[1]
    assert OutboundEvent.objects.get(status="accepted").give_up_at > timezone.now()
    OutboundEvent.objects.update(created_at=days_ago(31))
    let_pass(days=31)
    remove_expired()
    assert not OutboundEvent.objects.exists()


def test_the_log_shows_a_buyers_words_only_when_revealed(endpoint):
    guest = Chat(None)
    guest.say("Ring Ann.")
    clerk = Staff.who_may("view_outboundevent", "reveal_details")
    event = clerk.rows("tools/outboundevent")[0]

    assert "Ring Ann." not in clerk.open(event).text
    assert "Ring Ann." in clerk.reveal(event).text
    assert guest.session_id not in clerk.reveal(event).text


def test_an_endpoint_needs_a_secret_and_the_demo_has_none(monkeypatch):
    monkeypatch.setenv("SHOPAGENT_EVENTS_URL", "https://shop.example/events")
    with pytest.raises(ImproperlyConfigured, match="needs SHOPAGENT_WEBHOOK_SECRET"):
        environment.webhook_url("SHOPAGENT_EVENTS_URL")

    monkeypatch.setenv("SHOPAGENT_DEMO", "1")
    assert environment.webhook_url("SHOPAGENT_EVENTS_URL") == ""
