import base64
import csv
import json
import subprocess
from pathlib import Path

import pytest
import time_machine
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.models import GuestCode, Session
from conversations.rollouts import current_rollout
from evals import reports, runner
from evals.models import Attempt, Run, Task
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.commands import output_of
from tests.events import Endpoint
from tests.factories import STAFF, days_ago, make_order, make_refund, status_of
from tests.gateways import WEBHOOK_SECRET
from tests.orders.sources import from_shopify, import_rows, plain_row, shopify_order, shopify_row
from tests.privacy.markers import (
    BUYER,
    PARCEL,
    PERSON,
    holds_a_marker,
    marked_columns,
    plant,
    put_order,
    talk_as_a_guest,
)
from tests.workers import run_queued_tasks
from tools.ledger_export import ledger_csv
from tools.models import AuditEntry, Order, OrderChange, Photo, Refund, Ticket
from tools.refunds import lapse_unsent_returns, receive_goods

PLANTED = """
    conversations_buyer.profile conversations_intentexample.text conversations_message.text
    conversations_session.public_id conversations_trace.steps conversations_turn.message_id
    conversations_unansweredquestion.text django_admin_log.object_repr django_q_task.result
    evals_attempt.traces evals_task.content evals_taskversion.content tools_auditentry.details
    tools_auditentry.note tools_importfile.compressed tools_inbounddelivery.payload
    tools_order.recipient tools_orderchange.address tools_orderimport.summary
    tools_photo.buyer_id tools_proposal.terms tools_refund.reason tools_ticket.summary
    tools_outboundevent.data
"""


@pytest.fixture(autouse=True)
def endpoint(settings):
    """Mail and outgoing events are on, so that their tables fill too."""
    with Endpoint() as receiver:
        settings.SHOPAGENT_EVENTS_URL, settings.EMAIL_HOST = receiver.url, "localhost"
        settings.SHOPAGENT_WEBHOOK_SECRET = WEBHOOK_SECRET
        yield receiver


def ledger():
    rows = csv.DictReader(ledger_csv())
    return [row | {"reason": None} for row in rows]


def erase(buyer_id=BUYER):
    return output_of("erase_buyer", buyer_id)


def test_no_column_of_any_table_keeps_the_person_nor_does_sqlites_file(
    transactional_db, api, staff
):
    plant(api, staff)
    assert set(PLANTED.split()) - marked_columns() == set()

    assert erase() == "Erased. orders: 2, refunds: 1, sessions: 2, tickets: 1, photos: 1.\n"
    run_queued_tasks()

    assert marked_columns() == set()
    assert not Photo.objects.exists()
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        # Read by another process: closing the file here would drop SQLite's locks on it.
        files = [str(database), f"{database}-wal"]
        assert not holds_a_marker(subprocess.check_output(["cat", *files]))


def test_the_ledger_stays_and_an_open_refund_is_still_paid(api, staff, shop, gateway):
    plant(api, staff)
    refund, before = Refund.objects.get(), ledger()

    erase()

    assert ledger() == before
    assert (status_of(Ticket.objects.get()), status_of(OrderChange.objects.get())) == (
        "closed",
        "rejected",
    )
    records = [refund, refund.order, Ticket.objects.get(), OrderChange.objects.get()]
    records.append(Run.objects.get())
    assert {staff.open(record).status_code for record in records} == {200}
    with time_machine.travel(days_ago(-40)):
        lapse_unsent_returns(shop)
    receive_goods(refund=refund, actor=STAFF)
    run_queued_tasks()
    assert [(each["amount"], each["payment_reference"]) for each in gateway.payments] == [
        ("500.00", "pi_1")
    ]


def test_a_task_in_their_words_goes_and_one_that_borrows_their_order_still_passes(api, staff):
    plant(api, staff)
    old_run, verdicts = Run.objects.get(), sorted(Attempt.objects.values_list("name", "verdict"))

    erase()

    task = Task.objects.get()
    run = runner.start_run(suite=task.suite, release=current_rollout().live, repeat=1, actor=STAFF)
    run_queued_tasks()
    assert list(run.attempts.values_list("name", "verdict")) == [("borrowed", "passed")]
    results = reports.as_json(old_run)["results"]
    assert [(each["task_id"], each["verdict"]) for each in results] == verdicts


def test_other_buyers_lose_nothing(api, staff):
    make_order("B1001", recipient=PERSON["recipient"], email=PERSON["email"])
    other = Chat("B1", session_id="zqxjv-session")
    other.confirm(other.say("I want to return order B1001, it is too small")["proposal"])
    other.say("I want to talk to a person")
    plant(api, staff)

    def their_data():
        return json.loads(output_of("export_buyer", "B1")) | {"exported_at": None}

    before = their_data()
    erase()

    assert their_data() == before


def test_no_source_brings_the_person_back(api):
    put_order(api, "1001", shipments=[PARCEL])
    erase()

    for number in ("1001", "1002"):
        put_order(api, number, total="90.00", shipments=[PARCEL])
    import_rows(*(plain_row(order_id=n, buyer_id=BUYER, placed_at=days_ago(9)) for n in (1001, 3)))
    import_rows(shopify_row(Name="#4", Email=PERSON["email"].upper()))
    for name in ("#1001", "#5"):
        from_shopify(shopify_order(name=name, email=PERSON["email"], total_price="80.00"))

    assert marked_columns() == set()
    assert (Order.objects.filter(erased=True).count(), Order.objects.get(key="1001").total) == (
        5,
        80_00,
    )


def test_an_erased_order_stays_so_under_a_new_secret_key(api, settings):
    put_order(api, "A1")
    erase()
    settings.SECRET_KEY = "another" * 8

    put_order(api, "A1")

    assert marked_columns() == set()


def test_an_order_placed_afterwards_is_a_fresh_start(api):
    put_order(api, "A1001")
    erase()

    put_order(api, "A2002", status="paid", placed_at=timezone.now().isoformat())
    put_order(api, "A1001")

    answer = Chat(BUYER).say("Show my orders")["answer"]
    assert "A2002" in answer and "A1001" not in answer
    assert erase().startswith("Erased. orders: 1,")
    assert marked_columns() == set()


def test_a_guest_is_erased_by_the_address_that_they_left(db):
    import_rows(plain_row(buyer_id="", email=PERSON["email"]))
    for address in (PERSON["email"], "other@mail.example"):
        Chat(None).say(f"I want to talk to a person, my e-mail is {address}")

    erase(PERSON["email"].upper())

    assert (marked_columns(), Session.objects.count()) == (set(), 1)


def test_a_guest_who_proved_the_order_is_theirs_goes_and_a_stranger_stays(api):
    put_order(api, "A1001")
    talk_as_a_guest()
    stranger = Chat(None)
    stranger.say("Where is order A1001?")
    stranger.say("00000000")
    GuestCode.objects.all().delete()

    erase()

    assert Session.objects.get().public_id == stranger.session_id


def test_the_shop_still_hears_of_a_cancellation_but_not_from_whom(api, endpoint):
    put_order(api, "A1001", status="paid")
    chat = Chat(BUYER)
    chat.confirm(chat.say("Cancel order A1001")["proposal"])

    erase()

    [change] = endpoint.received("change")
    assert (change["order_id"], change["kind"], change["buyer_id"]) == ("A1001", "cancel", None)
    assert not holds_a_marker(json.dumps(endpoint.events).encode())


@pytest.mark.parametrize("buyer_id", ["", " ", "b1", "B1\0", "x" * 999])
def test_an_unknown_or_empty_id_erases_nobody(buyer_id):
    make_order()
    Chat(None).say("Hello")

    with pytest.raises(CommandError, match="buyer"):
        erase(buyer_id)

    assert (Order.objects.get().buyer_id, Session.objects.count()) == ("B1", 1)


def test_it_waits_for_a_running_turn_and_can_be_repeated(shop):
    accept_message(shop=shop, sender=Sender(BUYER), request=ChatRequest(question="Hello"))

    with pytest.raises(CommandError, match="being answered right now"):
        erase()
    with time_machine.travel(days_ago(-1)):
        assert "sessions: 1" in erase()
    assert "sessions: 0" in erase()


def test_the_export_has_what_the_buyer_gave_and_no_staff_notes(api, staff):
    plant(api, staff)

    text = output_of("export_buyer", BUYER)

    data = json.loads(text)
    assert data["orders"][0]["recipient"] == PERSON["recipient"]
    assert [refund["amount"] for refund in data["refunds"]] == ["500.00"]
    assert data["conversations"][0]["messages"][0]["text"].endswith("欧阳锋")
    assert base64.b64decode(data["photos"][0]["jpeg"]) == bytes(Photo.objects.get().jpeg)
    assert data["memory"] and data["tickets"] and data["order_changes"]
    assert "is upset" not in text


def test_staff_erase_after_typing_the_id_again_and_the_audit_names_nobody(api):
    put_order(api, "A1")
    make_refund("A1", buyer=BUYER)
    clerk = Staff.who_may("erase_buyer", "view_order", "view_auditentry")
    assert "Export or erase this buyer" in clerk.open(Order.objects.get()).text
    assert "Open refunds: 1" in clerk.post("tools/erasure", buyer_id=BUYER).text

    assert "ids differ" in clerk.post("tools/erasure/erase", buyer_id=BUYER, again="B1").text
    assert marked_columns()
    assert "is erased" in clerk.post("tools/erasure/erase", buyer_id=BUYER, again=BUYER).text

    assert marked_columns() == set()
    assert AuditEntry.objects.get(action="buyer_erased").actor_name.startswith("clerk")
    assert "Orders: 1" in clerk.get("tools/auditentry").text


def test_exporting_and_erasing_each_need_their_own_permission(api):
    put_order(api, "A1")
    fields = {"buyer_id": BUYER, "again": BUYER}
    exporter, eraser = Staff.who_may("export_buyer"), Staff.who_may("erase_buyer")

    assert Staff.who_may("view_order", "forget_buyer").get("tools/erasure").status_code == 403
    assert exporter.post("tools/erasure/erase", **fields).status_code == 403
    assert eraser.post("tools/erasure/export", **fields).status_code == 403
    assert exporter.post("tools/erasure/export", **fields).json()["buyer_id"] == BUYER
    assert "Nothing is stored" in exporter.post("tools/erasure/export", buyer_id="<b>").text
    assert AuditEntry.objects.filter(action="buyer_exported").count() == 1
