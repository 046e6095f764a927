"""What the admin's pages cost in a large shop: python -m benchmarks.admin_pages

It runs on a temporary SQLite file, which it fills with copies of rows that the real agent made.
"""

import json
import os
import statistics
import tempfile
import time
from datetime import timedelta
from uuid import UUID

import django

ORDERS, SESSIONS, TURNS, REFUNDS = 100_000, 50_000, 200_000, 20_000
TICKETS, STEPS_PER_TURN = 10_000, 5
ROUNDS = 3


def copy(row, count, **varied):
    """Insert `count` copies of a row. Each keyword gives a column's value for a copy's number."""
    from django.db import connection

    fields = [field for field in row._meta.concrete_fields if not field.db_returning]
    same = {f.attname: f.get_db_prep_save(getattr(row, f.attname), connection) for f in fields}
    columns = ", ".join(f'"{field.column}"' for field in fields)
    statement = (
        f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({', '.join('?' * len(same))})"
    )
    rows = (
        [varied[name](n) if name in varied else same[name] for name in same] for n in range(count)
    )
    connection.connection.executemany(statement, rows)


def fill(orders=ORDERS):
    from django.db import transaction
    from django.utils import timezone

    from conversations.models import Session
    from conversations.tasks import count_figures
    from tests.chat import Chat
    from tests.factories import STAFF, call_tool, make_order, make_refund
    from tools.models import Shop, Ticket
    from tools.shops import set_mode

    set_mode(shop=Shop.live(), mode="review", actor=STAFF)
    order, chat = make_order("A1001"), Chat()
    for _ in range(4):
        chat.say("Where is order A1001?")
    session = Session.objects.get()
    turn, refund = session.turns.first(), make_refund("A1001", session=session.key)
    call_tool("handoff_to_human", session=session.key, summary="Help.")
    ticket, now = Ticket.objects.get(), timezone.now().replace(tzinfo=None)
    steps = json.dumps([{"type": "run_end", "at_ms": 0, "duration_ms": 0}] * STEPS_PER_TURN)

    def spread(count):
        """Evenly over the last 90 days."""
        return lambda n: str(now - timedelta(days=90) * (1 - n / count))

    def key(n):
        return UUID(int=(n + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128).hex

    def buyer(n):
        return f"b{n % 30_000}"

    number = "n{}".format
    with transaction.atomic():
        copy(order, orders, number=number, key=number, buyer_id=buyer, placed_at=spread(orders))
        copy(
            session,
            SESSIONS,
            key=key,
            public_id=key,
            buyer_id=buyer,
            last_active_at=spread(SESSIONS),
        )
        in_session = {"session_id": lambda n: key(n // 4)}
        copy(
            turn,
            TURNS,
            trace_id=key,
            number=lambda n: n % 4 + 1,
            order_key=lambda n: number(n // 4),
            received_at=spread(TURNS),
            **in_session,
        )
        copy(
            turn.messages.first(),
            TURNS,
            turn_id=lambda n: n + 5,
            turn_number=lambda n: n % 4 + 1,
            **in_session,
        )
        copy(
            refund,
            REFUNDS,
            id=key,
            order_id=lambda n: order.pk + n + 1,
            proposal_id=lambda n: None,
            started_by=lambda n: "sam",
            status=lambda n: "paid" if n % 100 else "in_review",
            buyer_id=buyer,
            session_key=key,
            created_at=spread(REFUNDS),
            status_since=spread(REFUNDS),
        )
        copy(refund.audit_entries.get(), 4 * REFUNDS, refund_id=lambda n: key(n // 4))
        copy(turn.trace, TURNS, turn_id=lambda n: n + 5, steps=lambda n: steps)
        copy(
            ticket,
            TICKETS,
            session_key=key,
            buyer_id=buyer,
            status=lambda n: "closed" if n % 100 else "open",
            created_at=spread(TICKETS),
        )
    for what in ("90 days' figures, at first", "the figures, from then on"):
        began = time.process_time()
        count_figures()
        print(f"{(time.process_time() - began) * 1000:5.0f} ms of CPU to count {what}")
    return [refund, order, session, turn, ticket]


def measure(records):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.admin.staff import Staff, url_of

    client = Staff(User.objects.create_superuser("admin")).client
    lists = {
        "tools/refund": ["tab=all", "q=n77", "tab=all&reason_code=quality"],
        "tools/order": ["q=b77", "status=unpaid"],
        "tools/ticket": ["tab=all", "q=b77"],
        "tools/auditentry": ["q=n77", "action=revealed"],
        "conversations/session": ["q=n77"],
        "conversations/turn": ["q=b77", "guard=any", "tool=cancel_order", "release=1"],
    }
    sidebar = client.get("/admin/").context_data["sidebar_navigation"]
    paths = [
        "/admin/?days=30",
        "/admin/?days=84",
        *(item["link"] for group in sidebar for item in group["items"]),
    ]
    paths += [f"/admin/{path}/?{query}" for path, queries in lists.items() for query in queries]
    for path in paths + [f"{url_of(record)}/change/" for record in records]:
        with CaptureQueriesContext(connection) as made:
            assert client.get(path).status_code == 200
        queries, times = len(made), []
        for _ in range(ROUNDS):
            began = time.process_time()
            client.get(path)
            times.append(time.process_time() - began)
        print(f"{statistics.median(times) * 1000:5.0f} ms of CPU {queries:3} queries  {path}")


def main():
    from django.conf import settings
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SHOPAGENT_DATA_DIR=folder, DATABASE_URL="")
        os.environ.update(AGENT_BASE_URL="", AGENT_MODEL="", AGENT_API_KEY="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "shopagent_site.settings"
        django.setup()
        settings.ALLOWED_HOSTS.append("testserver")
        call_command("migrate", verbosity=0)
        measure(fill())


if __name__ == "__main__":
    main()
