"""Sessions as conversations, on their own pages and on those of refunds, orders and changes."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import F, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template import Context
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from conversations import inbox
from conversations.admin.transcripts import transcript_of, with_openings
from conversations.focus import Focus
from conversations.memory import WINDOW_TURNS
from conversations.memory.summary import Summary
from conversations.models import Buyer, Session, Turn
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation
from tools.admin.paging import MAX_MATCHES, Tab, uuid_starting, whole_number
from tools.admin.panels import panel
from tools.models import Order, OrderChange, Proposal, Refund, Ticket
from tools.models.orders import order_key
from tools.tickets import staff_hold, unfinished_ticket

SESSIONS_PER_ORDER = 20


def about_order(key: str) -> Q:
    """The sessions that discussed an order."""
    turns = Turn._base_manager.filter(order_key=key, order_key__gt="").order_by("-pk")
    proposals = Proposal._base_manager.filter(order__key=key)
    return Q(
        pk__in={
            *turns.values_list("session", flat=True)[:MAX_MATCHES],
            *proposals.values_list("session_key", flat=True)[:MAX_MATCHES],
        }
    )


@admin.register(Session)
class SessionAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-last_active_at"], empty=_("No buyer has written yet."))]
    search_help_text = _("Session, trace, order or buyer id")
    operations = [
        Operation(
            "take_over",
            _("Take over"),
            inbox.take_over,
            "tools.change_ticket",
            lambda session: not staff_hold(shop=session.shop, session_key=session.key),
            done=_("It is yours, and the agent is silent."),
            explanation=_(
                "The buyer is told that a person has joined, and the agent falls silent."
            ),
        )
    ]
    subject_argument = "session"

    def after_operation(self, subject: Session) -> HttpResponse:
        if ticket := unfinished_ticket(shop=subject.shop, session_key=subject.key):
            return redirect("admin:tools_ticket_change", ticket.pk)
        return super().after_operation(subject)

    def list_rows(self, request: HttpRequest) -> QuerySet[Session]:
        return with_openings(Session.objects.all())

    def searches(self, term: str) -> Iterable[Q]:
        return (
            Q(public_id=term),
            Q(pk=term),
            Q(buyer_id=term),
            uuid_starting("turns__trace_id", term),
            about_order(order_key(term)),
        )

    def page_context(self, request: HttpRequest, subject: Session) -> dict[str, Any]:
        until = whole_number(request.GET.get("until", ""))
        numbers = Focus.model_validate(subject.focus).order_ids
        keys = {*map(order_key, numbers), *subject.turns.values_list("order_key", flat=True)}
        orders = list(Order.objects.filter(key__in=keys))
        summary = Summary.model_validate(subject.summary)
        # A session's key belongs to one shop. Naming the shop too would mislead SQLite's planner.
        in_session = Q(session_key=subject.key)
        return {
            "session": subject,
            "transcript": transcript_of(subject, until=until, traces=True),
            "totals": subject.turns.aggregate(
                tokens=Sum(F("prompt_tokens") + F("completion_tokens")), cost=Sum("cost")
            ),
            "orders": orders,
            "remembered": Buyer.objects.filter(buyer_id=subject.buyer_id).first(),
            "summary": summary.before(subject.finished + 1 - WINDOW_TURNS),
            "keep": [order.number for order in orders],
            "refunds": Refund._base_manager.filter(in_session).select_related("order"),
            "changes": OrderChange._base_manager.filter(in_session).select_related("order"),
            "tickets": Ticket._base_manager.filter(in_session),
        }


@panel
def conversation(
    context: Context, record: Buyer | Order | OrderChange | Refund | Session | Ticket
) -> str:
    may_read = context["request"].user.has_perm("conversations.view_session")
    if isinstance(record, Buyer | Session | Ticket) or not may_read:
        return ""
    if isinstance(record, Order):
        sessions = Session.objects.filter(about_order(record.key)).order_by("-last_active_at")
        found = with_openings(sessions)[:SESSIONS_PER_ORDER]
        return _draw("sessions", context, sessions=found) if found else ""
    session = Session.objects.filter(pk=record.session_key).first()
    if session is None:
        return ""
    return _draw("transcript", context, session=session, transcript=transcript_of(session))


def _draw(part: str, context: Context, **values: Any) -> str:
    page: dict[Any, Any] = context.flatten()
    return render_to_string(f"admin/conversations/parts/{part}.html", page | values)
