"""A shop of any size, made by copying rows that the real agent wrote, in SQL alone.

Its 90 days hold, for every 100 orders: 30 buyers, 50 sessions, 200 turns with their messages and
traces, 20 refunds with their proposals, payouts and audit entries, 10 tickets and 2 order changes.
One buyer in five is a guest. One refund or ticket in a hundred is still open.
"""

import json
import time

DAYS = 90
# Above the id of any row that is copied.
FIRST_ID = 1000
STEPS = json.dumps([{"type": "run_end", "at_ms": 0, "duration_ms": 0}] * 5)
NUMBERS = {
    "sqlite": "WITH RECURSIVE copies(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM copies LIMIT {})",
    "postgresql": "WITH copies(n) AS (SELECT generate_series(0, {}::bigint - 1))",
}
MOMENT = {"sqlite": "datetime({}, 'unixepoch')", "postgresql": "to_timestamp({})"}


def copy(row, count, **varied):
    """Insert `count` copies of a row. Each keyword is a column's SQL, in the copy's number `n`."""
    from django.db import connection

    fields = row._meta.concrete_fields
    if row._meta.auto_field:
        varied.setdefault("id", serial("n"))
    values = [varied.get(field.attname, "%s") for field in fields]
    if connection.vendor == "postgresql":
        types = [field.cast_db_type(connection) for field in fields]
        values = list(map("CAST({} AS {})".format, values, types))
    same = [
        field.get_db_prep_save(getattr(row, field.attname), connection)
        for field in fields
        if field.attname not in varied
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {row._meta.db_table} ({columns}) "
            f"{NUMBERS[connection.vendor].format(count)} SELECT {', '.join(values)} FROM copies",
            same,
        )


def serial(n):
    return f"{FIRST_ID} + {n}"


def key(n):
    """32 digits in no order, as a UUID's are."""
    return f"(1000000000 + ({n}) * 387420489 %% 1000000000) || '{'0' * 22}'"


def one_in(period, rare, usual="''", *, n="n"):
    return f"CASE WHEN ({n}) %% {period} = 0 THEN {rare} ELSE {usual} END"


def spread(count):
    from django.db import connection

    span = DAYS * 24 * 3600
    return MOMENT[connection.vendor].format(f"{int(time.time()) - span} + n * {span} / {count}")


def originals():
    """One row of each kind, by its model's name."""
    from django.apps import apps
    from django.test import override_settings

    from conversations.models import Session, UnansweredQuestion
    from conversations.tasks import sweep
    from tests.chat import Chat
    from tests.factories import STAFF, call_tool, make_order, make_refund
    from tools.inbound import process_delivery, receive_delivery
    from tools.models import InboundDelivery, OutboundEvent, Payout, Shop
    from tools.proposals import confirm_proposal
    from tools.shops import set_mode

    set_mode(shop=Shop.live(), mode="review", actor=STAFF)
    make_order("A1001")
    make_order("A1002", status="paid")
    Chat().say("Where is order A1001?")
    session = Session.objects.get()
    refund = make_refund("A1001", session=session.key)
    confirm_proposal(call_tool("cancel_order", session=session.key, order_id="A1002").proposal)
    with override_settings(SHOPAGENT_EVENTS_URL="http://127.0.0.1/"):
        call_tool("handoff_to_human", session=session.key, summary="Help.")
    OutboundEvent.objects.update(status="accepted")
    receive_delivery(platform="shopify", topic="ping", delivery_id="1", body=b"{}")
    process_delivery(InboundDelivery.objects.get().pk)
    UnansweredQuestion.objects.create(session=session, text="Do you engrave?")
    sweep()
    return {model.__name__: model._base_manager.first() for model in apps.get_models()} | {
        "Refund": refund,
        "Proposal": refund.proposal,
        "AuditEntry": refund.audit_entries.first(),
        "Payout": Payout(gateway="stripe", amount=refund.amount, currency="CNY", status="paid"),
    }


def fill(orders):
    """Order `n77` is buyer `b77`'s, and session `s77` is about it."""
    from django.apps import apps
    from django.core.management.color import no_style
    from django.db import connection
    from django_q.models import OrmQ

    from conversations.tasks import count_figures

    rows = originals()
    OrmQ.objects.all().delete()
    if connection.vendor == "sqlite":
        # Only for the load: the connection is closed after it.
        for pragma in ("cache_size=-1000000", "foreign_keys=OFF"):
            connection.connection.execute(f"PRAGMA {pragma}")
    Filler(rows, orders).add_all()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")
    connection.close()
    connection.close_pool()
    count_figures()


class Filler:
    def __init__(self, originals, orders):
        self.originals, self.orders = originals, orders

    def add_all(self):
        self.add_orders()
        self.add_conversations()
        self.add_refunds()
        self.add_requests()

    def share(self, percent):
        return self.orders * percent // 100

    def add(self, model, percent, *dates, **varied):
        count = self.share(percent)
        copy(self.originals[model], count, **dict.fromkeys(dates, spread(count)), **varied)

    def buyer(self, n):
        return one_in(5, "''", f"'b' || (({n}) %% {self.share(30)})", n=n)

    def add_orders(self):
        number = "'n' || n"
        self.add(
            *("Order", 100, "placed_at"),
            number=number,
            key=number,
            buyer_id=self.buyer("n"),
            email=f"'b' || (n %% {self.share(30)}) || '@example.com'",
        )
        self.add(
            *("InboundDelivery", 30, "received_at"),
            key=key("n"),
            order_number=number,
            remark=one_in(100, "'No such topic.'"),
        )

    def add_conversations(self):
        self.add("Buyer", 30, "last_seen_at", buyer_id="'b' || n")
        self.add(
            *("Session", 50, "created_at", "last_active_at"),
            key=key("n"),
            public_id="'s' || n",
            buyer_id=self.buyer("n"),
            **dict.fromkeys(["accepted", "finished", "summarised"], "4"),
        )
        self.add(
            *("Turn", 200, "received_at"),
            trace_id=key("n"),
            session_id=key("n / 4"),
            number="n %% 4 + 1",
            sender=key("n / 4"),
            order_key=one_in(2, "'n' || (n / 4)"),
            rating=one_in(23, "'up'"),
            errors=one_in(97, "' not_found '"),
            guards=one_in(89, "' grounding '"),
        )
        self.add("Trace", 200, turn_id=serial("n"), steps=f"'{STEPS}'")
        self.add(
            *("Message", 400, "created_at"),
            session_id=key("n / 8"),
            turn_id=serial("n / 2"),
            turn_number="n / 2 %% 4 + 1",
            role=one_in(2, "'buyer'", "'agent'"),
        )
        self.add(
            *("UnansweredQuestion", 2, "asked_at"),
            session_id=key("n * 25"),
            fingerprint=one_in(2, key("n %% 100"), key("n")),
        )

    def add_refunds(self):
        session = "n * 5 / 2"
        asked = {
            "id": key("n"),
            "order_id": serial(session),
            "buyer_id": self.buyer(session),
            "session_key": key(session),
        }
        self.add("Proposal", 20, "created_at", **asked)
        self.add(
            *("Refund", 20, "created_at", "status_since"),
            proposal_id=key("n"),
            status=one_in(100, "'in_review'", "'paid'"),
            **asked,
        )
        self.add("Payout", 20, "created_at", id=key("n"), refund_id=key("n"))
        self.add(
            *("AuditEntry", 80, "created_at"),
            refund_id=key("n / 4"),
            session_key=key("n / 4 * 5 / 2"),
            action=one_in(4, "'requested'", "'approved'"),
            actor_kind=one_in(4, "'buyer'", "'staff'"),
            actor_name=one_in(4, "''", "'sam'"),
        )
        self.add(
            *("AuditEntry", 2, "created_at"),
            id=serial(f"{self.orders} + n"),
            refund_id="NULL",
            session_key="''",
            action="'revealed'",
            details="""'{"session": "s' || n * 25 || '"}'""",
        )

    def add_requests(self):
        session = "n * 5 + n %% 5"
        whose = {"buyer_id": self.buyer(session), "session_key": key(session)}
        self.add(
            *("Ticket", 10, "created_at"),
            status=one_in(100, "'open'", "'closed'"),
            contact=one_in(5, "'guest' || n || '@example.com'"),
            **whose,
        )
        self.add(
            *("OutboundEvent", 10, "created_at"),
            webhook_id=key("n"),
            order_key=f"'n' || ({session})",
            **whose,
        )
        self.add(
            *("OrderChange", 2, "created_at"),
            id=key("n"),
            order_id=serial("n * 25"),
            proposal_id=key("n * 10"),
            session_key=key("n * 25"),
            status=one_in(100, "'requested'", "'applied'"),
        )
