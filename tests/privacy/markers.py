"""Plants a person through the real entry points, and looks for them in every column."""

import base64
import json
import re
import zlib
from contextlib import suppress

from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone
from django_q.models import Task as QueueResult

from conversations import inbox, tasks
from conversations.intents import Intent
from conversations.models import Buyer, Session, UnansweredQuestion
from conversations.rollouts import current_rollout
from evals import runner
from evals.drafting import draft_task
from evals.playground import open_playground
from evals.spot_checks import draw_sample
from evals.suites import save_task
from tests.chat import Chat
from tests.factories import STAFF, days_ago, order_body
from tests.orders.sources import csv_file, plain_row, shopify_order, signature
from tests.photos import image
from tests.workers import run_queued_tasks
from tools.models import Refund, Shop, Ticket
from tools.refunds import approve_refund, give_return_tracking
from tools.tickets import add_note

# Everything personal has one of these in it. Masking finds no name, so they reach the traces too.
MARKERS = ["zqxjv", "欧阳锋", "13912345678"]
BUYER = "zqxjv-buyer"
PERSON = {
    "buyer_id": BUYER,
    "email": "zqxjv@mail.example",
    "recipient": {"name": "欧阳锋", "phone": "13912345678", "address": "9 Zqxjvford Road, Leeds"},
    "note": "Leave it with Zqxjvander",
    "payment_reference": "pi_1",
}
PARCEL = {
    "carrier": "SF",
    "tracking_number": "ZQXJV123456789",
    "events": [{"at": days_ago(1).isoformat(), "text": "Signed by Zqxjvander"}],
}


def put_order(api, number, **fields):
    body = order_body(**PERSON | fields)
    response = api.put(f"/api/orders/{number}", body, content_type="application/json")
    assert response.status_code in (200, 201), response.text


def plant(api, staff):
    put_order(api, "A1001", total="600.00", shipments=[PARCEL])
    put_order(api, "A1002", status="paid")
    chat = _talk()
    talk_as_a_guest()
    _work_the_case(staff)
    _make_evals(Session.objects.get(buyer_id=BUYER))
    _send_files_and_webhooks(staff)
    return chat


def _talk():
    chat = Chat(BUYER, session_id="zqxjv-session")
    chat.say("Where is order A1001? This is Zqxjvander, 欧阳锋", message_id="zqxjv-1")
    chat.confirm(chat.say("I want to return order A1001, Zqxjvander hates it")["proposal"])
    moving = "Change the address of order A1002 to 12 Zqxjvbury Street, York"
    chat.confirm(chat.say(moving)["proposal"])
    chat.say("What is your policy on zqxjvylophones?")
    chat.client.post(f"/api/sessions/{chat.session_id}/photos", image(), "image/jpeg")
    chat.say("I want to talk to a person about Zqxjvander, on 13912345678")
    tasks.sweep()
    return chat


def talk_as_a_guest():
    guest = Chat(None)
    guest.say("Where is order A1001? Zqxjvander asks")
    run_queued_tasks()
    guest.say(re.search(r"^\d{8}$", mail.outbox[-1].body, re.MULTILINE)[0])


def _work_the_case(staff):
    refund, ticket = Refund.objects.get(buyer_id=BUYER), Ticket.objects.get(buyer_id=BUYER)
    approve_refund(refund=refund, actor=STAFF, note="Only 500, Zqxjvander", amount=500_00)
    give_return_tracking(refund=refund, tracking_number="ZQXJV987654321")
    inbox.reply(ticket=ticket, actor=STAFF, text="Hello Zqxjvander")
    add_note(ticket=ticket, actor=STAFF, text="Zqxjvander is upset")
    for record in (Session.objects.get(buyer_id=BUYER), Buyer.objects.get(buyer_id=BUYER), ticket):
        assert staff.reveal(record).status_code == 200
    question = UnansweredQuestion.objects.get().text
    staff.post("conversations/intentexample/add", text=question, topic=Intent.POLICY)


def _make_evals(session):
    drafted = draft_task(session=session)
    fields = drafted.content | {"task_id": "renamed", "draft": False}
    save_task(task=drafted, suite_name="live", fields=fields)
    fields = {"task_id": "borrowed", "question": "Where is order A1001?"}
    expected = {"expect_tools": ["track_shipping|get_order"], "allow_tools": ["get_order"]}
    save_task(task=type(drafted)(), suite_name="live", fields=fields | expected)
    runner.start_run(suite=drafted.suite, release=current_rollout().live, repeat=1, actor=STAFF)
    run_queued_tasks()
    open_playground(order_id="A1001")
    draw_sample(shop=Shop.live(), day=Shop.live().day_of(timezone.now()))


def _send_files_and_webhooks(staff):
    rows = plain_row(order_id="A1003", buyer_id=BUYER), plain_row(order_id="A4", total="欧阳锋")
    staff.post("tools/orderimport/upload", file=SimpleUploadedFile("o.csv", csv_file(*rows)))
    run_queued_tasks()
    now = timezone.now()
    QueueResult.objects.create(
        id="1", started=now, stopped=now, success=False, result=f"No row for {BUYER}"
    )
    # No worker has read this one yet.
    body = json.dumps(
        shopify_order(name="A1002", email=PERSON["email"], fulfillment_status=None)
    ).encode()
    headers = {"X-Shopify-Hmac-Sha256": signature(body), "X-Shopify-Topic": "orders/updated"}
    Client().post("/api/webhooks/shopify", body, "application/json", headers=headers)


def holds_a_marker(data):
    spellings = [each for marker in MARKERS for each in (marker, json.dumps(marker)[1:-1])]
    return any(spelling.encode() in data.lower() for spelling in spellings)


def marked_columns():
    """Read with plain SQL, so that no table, sandbox or column is left out."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            names = [column[0] for column in cursor.description]
            for row in cursor.fetchall():
                cells = zip(names, row, strict=True)
                found |= {f"{table}.{name}" for name, v in cells if holds_a_marker(_plain(v))}
    return found


def _plain(value):
    data = bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
    with suppress(zlib.error):
        return zlib.decompress(data)
    with suppress(ValueError):
        if data.startswith(b"gA"):  # A pickle, in base64.
            return base64.b64decode(data)
    return data
