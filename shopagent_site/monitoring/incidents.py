"""Finding what needs a person. It only reads what turns and the ledger have stored anyway."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from conversations.budgets import tokens_today
from conversations.models import StopReason, Trace, Turn, TurnStatus
from conversations.rollouts import live_release
from conversations.tracing import word
from shopagent_site.models import Heartbeat, Incident, IncidentKind, SetAsideTask
from shopagent_site.monitoring.storage import Storage, storage
from tools import money
from tools.models import Discrepancy, Refund, RefundStatus, Shop, Ticket, TicketStatus

# The model is failing once 3 of its last 5 turns have failed, and until none of them has.
MODEL_TURNS = 5
MODEL_FAILURES = 3
TURNS_SEARCHED = 200
MOST_OF_A_KIND = 1000


@transaction.atomic
def review() -> None:
    """Open an incident for each new condition, and drop those whose condition has cleared."""
    # With two reviews at once, the slower would reopen what the other had just seen clear.
    Heartbeat.objects.select_for_update().first()
    known = {(each.kind, each.key): each.pk for each in Incident.objects.only("kind", "key")}
    shop, now = Shop.live(), timezone.now()
    found = [
        *_low_storage(),
        *_tasks_set_aside(),
        *_failing_model(was_failing=(IncidentKind.MODEL_FAILING, "") in known),
        *_spent_budget(shop),
        *_failed_payouts(),
        *_discrepancies(),
        *_overdue_approvals(),
        *_waiting_tickets(),
    ]
    new = [each for each in found if known.pop((each.kind, each.key), None) is None]
    for incident in new:
        incident.opened_at = incident.mail_due_at = incident.webhook_due_at = now
    Incident.objects.bulk_create(new)
    Incident.objects.filter(pk__in=known.values()).delete()


def _low_storage() -> Iterator[Incident]:
    if storage() != Storage.OK:
        yield Incident(kind=IncidentKind.STORAGE_LOW, path=reverse("admin:index"))


def _tasks_set_aside() -> Iterator[Incident]:
    for task in SetAsideTask.objects.order_by("pk")[:MOST_OF_A_KIND]:
        # Without the arguments, one of which may be a conversation's key.
        function = task.call.partition("(")[0]
        yield Incident(
            kind=IncidentKind.TASK_SET_ASIDE, key=str(task.pk), subject=function, path=task.path
        )


def _failing_model(*, was_failing: bool) -> Iterator[Incident]:
    if not (model := live_release().model):
        return
    latest = Turn.objects.order_by("-received_at").values_list(
        "pk", "status", "model_calls", "stop_reason", "guards"
    )
    outcomes = [
        (pk, stop_reason == StopReason.MODEL_ERROR or not calls)
        for pk, status, calls, stop_reason, guards in latest[:TURNS_SEARCHED]
        if status == TurnStatus.DONE and (calls or word("breaker") in guards)
    ][:MODEL_TURNS]
    failed = [pk for pk, has_failed in outcomes if has_failed]
    # Silence is no sign of recovery.
    if len(failed) >= MODEL_FAILURES or (was_failing and (failed or not outcomes)):
        traces = Trace.objects.filter(turn__in=failed).values_list("steps", flat=True)
        errors = (step for steps in traces for step in steps if step["type"] == "llm_error")
        causes = {step["kind"] for step in errors if "kind" in step}
        subject = " · ".join([model[:100], *sorted(causes)])
        yield _about_the_model(IncidentKind.MODEL_FAILING, key="", subject=subject)


def _spent_budget(shop: Shop) -> Iterator[Incident]:
    used = tokens_today(shop)
    if used and used >= settings.AGENT_DAILY_TOKENS:
        day = shop.day_of(shop.now()).isoformat()
        yield _about_the_model(IncidentKind.BUDGET_SPENT, key=day, subject=day)


def _about_the_model(kind: IncidentKind, *, key: str, subject: str) -> Incident:
    path = reverse("admin:conversations_tokencount_changelist")
    return Incident(kind=kind, key=key, subject=subject, path=path)


def _failed_payouts() -> Iterator[Incident]:
    return _refunds(IncidentKind.PAYOUT_FAILED, RefundStatus.FAILED, timedelta(0))


def _discrepancies() -> Iterator[Incident]:
    unresolved = Discrepancy.objects.filter(resolved_at=None).select_related("refund")
    for found in unresolved.order_by("pk")[:MOST_OF_A_KIND]:
        yield Incident(
            kind=IncidentKind.DISCREPANCY,
            key=str(found.pk),
            subject=f"{found.refund} · {found.kind}",
            path=reverse("admin:tools_refund_change", args=[found.refund_id]),
        )


def _overdue_approvals() -> Iterator[Incident]:
    patience = timedelta(hours=settings.SHOPAGENT_ALERT_REVIEW_HOURS)
    return _refunds(IncidentKind.APPROVAL_OVERDUE, RefundStatus.IN_REVIEW, patience)


def _refunds(kind: IncidentKind, status: RefundStatus, patience: timedelta) -> Iterator[Incident]:
    refunds = Refund.objects.filter(status=status, status_since__lte=timezone.now() - patience)
    oldest = refunds.only("amount", "currency", "status_since").order_by("status_since")
    for refund in oldest[:MOST_OF_A_KIND]:
        amount = money.decimal_string(refund.amount, refund.currency)
        yield Incident(
            kind=kind,
            # A retry that fails between two reviews is a new incident too.
            key=f"{refund.pk} {refund.status_since.isoformat()}",
            subject=f"{refund} · {amount} {refund.currency}",
            path=reverse("admin:tools_refund_change", args=[refund.pk]),
        )


def _waiting_tickets() -> Iterator[Incident]:
    waiting = Ticket.objects.filter(status=TicketStatus.OPEN).only("pk").order_by("created_at")
    for ticket in waiting[:MOST_OF_A_KIND]:
        path = reverse("admin:tools_ticket_change", args=[ticket.pk])
        yield Incident(
            kind=IncidentKind.NEW_TICKET, key=str(ticket.pk), subject=str(ticket), path=path
        )
