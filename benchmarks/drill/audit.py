"""What must be true once the faults have stopped, read from the database and from the gateway."""

from collections import Counter
from datetime import timedelta

from django.db.models import Count, F, Q, Sum
from django.utils import timezone
from django_q.models import OrmQ

from conversations import tasks as conversation_tasks
from conversations.models import Message, Role, Session, Turn, TurnStatus
from tools import money
from tools import tasks as shop_tasks
from tools.models import Discrepancy, Order, OrderImport, Payout, Refund, RefundStatus
from tools.models.imports import RUNNING

OWED = (RefundStatus.APPROVED, RefundStatus.PAYING, RefundStatus.UNKNOWN)


def unfinished():
    counts = {
        "stuck sessions": Session.objects.filter(finished__lt=F("accepted")).count(),
        "unpaid refunds": Refund.objects.filter(status__in=OWED).count(),
        "unread files": OrderImport.objects.filter(status__in=RUNNING).count(),
        "queued tasks": OrmQ.objects.count(),
    }
    return {name: count for name, count in counts.items() if count}


def skip_the_waiting():
    """For the short form: end every lease now, and sweep without waiting for the schedule."""
    now = timezone.now()
    long_ago = now - timedelta(minutes=5)
    running = Turn.objects.filter(status=TurnStatus.RUNNING)
    running.filter(started_at__lt=now - timedelta(seconds=6)).update(started_at=long_ago)
    Session.objects.filter(finished__lt=F("accepted")).update(last_active_at=long_ago)
    Payout.objects.filter(next_check_at__gt=now).update(next_check_at=now)
    if not OrmQ.objects.filter(lock__gt=now).update(lock=now) and unfinished():
        conversation_tasks.sweep()
        shop_tasks.reconcile()


def findings(traffic, gateway):
    """Each broken promise, with the records that break it."""
    found = {
        "a request got a wrong answer": traffic.wrong_answers,
        **_conversations(traffic),
        **_orders(traffic),
        **_money(traffic, gateway),
    }
    return {promise: sorted(map(str, records)) for promise, records in found.items() if records}


def _conversations(traffic):
    stored = Counter(Turn.objects.values_list("message_id", flat=True))
    replies = Message.objects.filter(role=Role.AGENT, turn__isnull=False)
    saved = dict(replies.values_list("turn__message_id", "text"))
    turns = Turn.objects.annotate(said=Count("messages", filter=Q(messages__role=Role.BUYER)))
    answers = Counter(replies.values_list("turn__message_id", flat=True))
    return {
        "an acknowledged message is missing": set(traffic.messages) - set(stored),
        "a message is stored twice": [name for name, count in stored.items() if count > 1],
        "a turn has lost its message": turns.exclude(said=1),
        "a message has no reply, or several": [name for name in stored if answers[name] != 1],
        "a reply is not the one that was shown": [
            name for name, text in traffic.replies.items() if saved.get(name) != text
        ],
    }


def _orders(traffic):
    statuses = dict(Order.objects.values_list("number", "status"))
    uploads = OrderImport.objects.values_list("pk", flat=True)
    return {
        "an acknowledged order update is missing": traffic.orders.items() - statuses.items(),
        "an uploaded file is missing": set(traffic.uploads) - set(uploads),
    }


def _money(traffic, gateway):
    refunds = Refund.objects.select_related("order")
    paid = refunds.filter(status=RefundStatus.PAID)
    in_ledger = {(str(r.pk), money.decimal_string(r.amount, r.currency)) for r in paid}
    at_gateway = {(payment["refund_id"], payment["amount"]) for payment in gateway.payments}
    payments = Counter(payment["order_id"] for payment in gateway.payments)
    orders = Order.objects.annotate(held=Sum("refunds__amount", default=0))
    return {
        "no refund was paid, so the drill shows nothing": [] if paid else ["-"],
        "a confirmed refund is missing": traffic.refunds - {r.order.number for r in refunds},
        "an approved refund is not paid": traffic.approvals - {r.order.number for r in paid},
        "an order is refunded twice": [order for order, count in payments.items() if count > 1],
        "the ledger and the gateway disagree": in_ledger ^ at_gateway,
        "an order's reserve is not the sum of its refunds": orders.exclude(reserved=F("held")),
        "a discrepancy was raised": Discrepancy.objects.all(),
    }
