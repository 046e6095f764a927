"""What the demo's invented staff did in its past. They leave the storefront's buyers alone."""

import json
import random
from datetime import UTC, timedelta
from typing import Any

from django.contrib.auth.models import Group, User
from django.db.models import QuerySet

from conversations import inbox, news
from conversations.intents import Topic
from conversations.intents.filing import file_example
from conversations.models import Release, Session
from evals import runner, spot_checks
from evals.models import Suite
from shopagent_site import roles
from shopagent_site.demo.files import FOLDER, SUITE_NAME, table
from shopagent_site.privacy.requests import erase_buyer, export_buyer
from tools import changes, inbound, payouts, refunds, settlement, uploads
from tools.connectors.gateway import Report
from tools.keys import create_api_key
from tools.models import (
    Actor,
    ActorKind,
    ChangeStatus,
    InboundDelivery,
    Order,
    OrderChange,
    PayoutStatus,
    Platform,
    Refund,
    RefundStatus,
    Scope,
    Shop,
    Ticket,
    TicketStatus,
)
from tools.models.audit import SYSTEM

ACCOUNTS = {
    "support": roles.SUPPORT,
    "approver": roles.APPROVER,
    "finance": roles.FINANCE,
    "analyst": roles.ANALYST,
}
SUPPORT, APPROVER, FINANCE, ANALYST = (Actor(ActorKind.STAFF, name) for name in ACCOUNTS)
ADMIN = Actor(ActorKind.STAFF, "admin")
BUYER_PREFIX = "member"


def hire(password_hash: str) -> None:
    for name, role in ACCOUNTS.items():
        account = {"is_active": True, "is_staff": True, "password": password_hash}
        user, _created = User.objects.update_or_create(username=name, defaults=account)
        user.groups.set([Group.objects.get(name=role)])


def work(shop: Shop, dice: random.Random) -> None:
    """Go through the queues once."""
    now, words = shop.now(), table("history")["reasons"]
    touched: list[Any] = []

    def due(status: str, hours: int) -> list[Refund]:
        found = _theirs(Refund).filter(status=status, status_since__lt=now - timedelta(hours=hours))
        touched.extend(found)
        return list(found)

    for refund in due(RefundStatus.IN_REVIEW, 2):
        if dice.random() < 0.25:
            refunds.reject_refund(
                refund=refund, actor=APPROVER, note=words["reject"][_language(refund)]
            )
        else:
            refunds.approve_refund(refund=refund, actor=APPROVER)
    for refund in due(RefundStatus.AWAITING_RETURN, 30):
        refunds.receive_goods(refund=refund, actor=SUPPORT)
    for refund in due(RefundStatus.APPROVED, 20):
        settlement.mark_paid(refund=refund, actor=FINANCE, reference=f"T{dice.getrandbits(32)}")
    requested = OrderChange.objects.filter(status=ChangeStatus.REQUESTED)
    for change in requested.filter(order__buyer_id__startswith=BUYER_PREFIX):
        changes.apply_change(change=change, actor=SUPPORT)
        touched.append(change)
    for ticket in _theirs(Ticket).filter(status=TicketStatus.OPEN):
        inbox.reply(ticket=ticket, actor=SUPPORT, text=words["reply"][_language(ticket)])
        inbox.close(ticket=ticket, actor=SUPPORT)
    for session in Session.objects.filter(pk__in=[each.session_key for each in touched]):
        news.tell_news(session)


def leave_payout_troubles() -> None:
    """The demo pays by hand, so one failed payout and one lost one are entered, with no call."""
    reports = [Report(PayoutStatus.FAILED, cause="account_closed"), payouts.CUT_SHORT]
    returning = _theirs(Refund).filter(status=RefundStatus.AWAITING_RETURN).order_by("created_at")
    for refund in returning[: len(reports) + 1]:
        refunds.receive_goods(refund=refund, actor=SUPPORT)
    to_pay = _theirs(Refund).filter(status=RefundStatus.APPROVED).order_by("created_at")
    for refund, report in zip(to_pay, reports, strict=False):
        if payout := payouts.start_payout(refund, gateway="webhook"):
            payouts.record_report(payout, report)
            payouts.check_payout(payout)


def start_background_work(shop: Shop, release: Release) -> None:
    """The slow queue finishes the run and the preview once the demo is serving."""
    spot_checks.renew_sample(shop)
    for suite in Suite.objects.filter(name=SUITE_NAME):
        runner.start_run(suite=suite, release=release, repeat=1, actor=ANALYST)
    export = (FOLDER / "export.csv").read_text(encoding="utf-8").format(day=shop.day_of(shop.now()))
    uploads.upload_orders(file_name="export.csv", data=export.encode(), actor=SYSTEM)


def make_key_and_example() -> None:
    """A key, whose secret nobody keeps, and a message that the agent has been taught to read."""
    create_api_key(name="warehouse", scopes=[Scope.RETURNS], actor=SYSTEM)
    file_example(text="想找个真人聊聊", topic=Topic.HANDOFF)


def receive_order_webhooks(shop: Shop) -> None:
    """As from WooCommerce: a new order, its shipment, a draft, and one that is refused."""
    today = shop.now().astimezone(UTC).date()
    for delivery in table("webhooks")["deliveries"]:
        times = dict.fromkeys(["date_created_gmt", "date_modified_gmt"], f"{today}T00:00:00")
        order = table("webhooks")["order"] | times | delivery["changes"]
        inbound.receive_delivery(
            platform=Platform.WOOCOMMERCE,
            topic=delivery["topic"],
            delivery_id="",
            body=json.dumps(order).encode(),
        )
    for stored in InboundDelivery.objects.order_by("pk"):
        inbound.process_delivery(stored.pk)


def answer_privacy_request() -> None:
    """A buyer with no refund or ticket asks for their data, and then for its erasure."""
    members = Order.objects.filter(buyer_id__startswith=BUYER_PREFIX)
    for model in (Refund, Ticket):
        members = members.exclude(buyer_id__in=model.objects.values("buyer_id"))
    if order := members.order_by("number").first():
        export_buyer(buyer_id=order.buyer_id, actor=ADMIN)
        erase_buyer(buyer_id=order.buyer_id, actor=ADMIN)


def _theirs(model: type[Refund | Ticket]) -> QuerySet[Any]:
    return model.objects.filter(buyer_id__startswith=BUYER_PREFIX)


def _language(record: Refund | Ticket) -> str:
    return Session.objects.get(pk=record.session_key).language
