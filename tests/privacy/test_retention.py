import pytest
import time_machine
from django.utils import timezone
from django_q.models import Schedule, Task

from conversations import tasks
from conversations.models import Buyer, Session, Trace, Turn
from shopagent_site.tasks import remove_expired
from tests.admin.staff import settings_page
from tests.chat import Chat
from tests.factories import STAFF, days_ago, make_order
from tests.orders.sources import from_shopify, shopify_order
from tests.photos import image, upload
from tools.models import InboundDelivery, Photo, Proposal, Refund, Shop, Ticket
from tools.refunds import reject_refund
from tools.shops import update_shop
from tools.tickets import close_ticket


def left_after(days):
    with time_machine.travel(days_ago(-days)):
        remove_expired()
    models = [Task, InboundDelivery, Trace, Photo, Session, Buyer]
    return {model for model in models if model.objects.exists()}


def ask_for_refund(chat):
    make_order("A1001", total="600.00")
    return chat.say("I want to return order A1001, it is too small")["proposal"]


def test_it_is_scheduled(db):
    assert Schedule.objects.filter(func="shopagent_site.tasks.remove_expired").exists()


def test_each_kind_goes_at_its_own_age(chat):
    upload(chat, image())
    ask_for_refund(chat)
    tasks.sweep()
    from_shopify(shopify_order())
    Task.objects.create(id="1", started=timezone.now(), stopped=timezone.now(), success=False)

    assert left_after(29) == {Task, InboundDelivery, Trace, Photo, Session, Buyer}
    assert left_after(89) == {Trace, Photo, Session, Buyer}
    assert left_after(179) == {Photo, Session, Buyer}
    assert left_after(364) == {Session, Buyer}
    assert len(chat.messages()) == 4
    assert left_after(366) == set()
    assert not Proposal.objects.exists()


def test_an_open_refund_keeps_its_evidence_until_well_after_it_ends(chat):
    earlier = Chat("B1")
    upload(earlier, image())
    ask_for_refund(earlier)
    chat.confirm(ask_for_refund(chat))

    assert left_after(999) == {Trace, Photo, Session}
    assert Trace.objects.count() == Turn.objects.count()
    with time_machine.travel(days_ago(-999)):
        reject_refund(refund=Refund.objects.get(), actor=STAFF)
    assert Session in left_after(1030)
    assert left_after(1040) == set()
    assert Refund.objects.get().amount == 600_00


def test_an_open_ticket_keeps_its_conversation_and_a_closed_one_loses_its_text():
    Chat(None).say("I want to talk to a person, my e-mail is ann@mail.example")

    assert left_after(999) == {Trace, Session}
    close_ticket(ticket=Ticket.objects.get(), actor=STAFF)
    assert left_after(999) == set()
    assert Ticket.objects.values_list("summary", "contact").get() == ("[erased]", "")


def test_an_active_buyers_memory_loses_only_the_old_conversation(chat):
    make_order("A1001")
    for days in (0, 300):
        with time_machine.travel(days_ago(-days)):
            Chat("B1").say("Where is order A1001?")
            tasks.sweep()

    left_after(400)

    remembered = [each["session_key"] for each in Buyer.objects.get().profile["conversations"]]
    assert remembered == [Session.objects.get().key]


def test_staff_set_the_days_and_zero_is_for_ever(chat, staff):
    upload(chat, image())
    days = {"trace_days": 0, "transcript_days": 0, "photo_days": 7}
    staff.post("tools/shop", **settings_page(staff) | days)

    assert left_after(8) == left_after(5000) == {Trace, Session}


@pytest.mark.parametrize("days", ["", "-1", "1.5", "99999"])
def test_days_that_make_no_sense_are_refused(staff, days):
    staff.post("tools/shop", **settings_page(staff) | {"transcript_days": days})

    assert Shop.live().transcript_days == 365


def test_a_backlog_goes_in_batches_past_what_is_still_needed(shop, monkeypatch):
    monkeypatch.setattr("conversations.privacy.retention.ROWS_AT_ONCE", 2)
    update_shop(shop=shop, actor=STAFF, transcript_days=0)
    for question in ["I want to talk to a person"] * 3 + ["Hello"] * 4:
        Chat("B1").say(question)

    with monkeypatch.context() as out_of_time:
        out_of_time.setattr("shopagent_site.privacy.retention.SECONDS_PER_RUN", 0)
        left_after(100)
    assert Trace.objects.count() == 7
    left_after(100)
    assert Trace.objects.count() == 3
