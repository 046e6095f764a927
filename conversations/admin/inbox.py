"""The inbox: who is waiting, and the page on which staff talk to one buyer."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from conversations import inbox
from conversations.admin.ticket_page import ticket_context
from conversations.models import Message
from tools import tickets
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation, staff, while_in
from tools.admin.paging import MAX_COUNT, PAGE_SIZE, Tab, whole_number
from tools.admin.views import require
from tools.errors import ShopError
from tools.models import AuditEntry, Ticket, TicketStatus
from tools.models.orders import order_key

WORK = "tools.change_ticket"
# "high" sorts before "normal".
MOST_PRESSING = ["answered", "urgency", "waiting_since", "pk"]

WAITING = Tab(
    "open",
    _("Waiting"),
    MOST_PRESSING,
    empty=_("No buyer is waiting for a person."),
    where=Q(status=TicketStatus.OPEN),
    is_queue=True,
    bulk=["close"],
)
MINE = Tab(
    "mine",
    _("Mine"),
    MOST_PRESSING,
    empty=_("You have no ticket in hand."),
    where=Q(status=TicketStatus.CLAIMED, mine=True),
    is_queue=True,
    waits_for_others=True,
)
COLLEAGUES = Tab(
    "colleagues",
    _("With colleagues"),
    MOST_PRESSING,
    empty=_("No colleague has a ticket in hand."),
    where=Q(status=TicketStatus.CLAIMED, mine=False),
    is_queue=True,
    waits_for_others=True,
)

OPERATIONS = [
    Operation(
        "claim",
        _("Claim"),
        inbox.claim,
        WORK,
        while_in(TicketStatus.OPEN),
        done=_("It is yours, and the agent is silent."),
        tone="primary",
    ),
    Operation(
        "take",
        _("Take over"),
        inbox.claim,
        WORK,
        lambda ticket: ticket.status == TicketStatus.CLAIMED and not ticket.mine,
        done=_("It is yours, and the agent is silent."),
        explanation=_("Your colleague will no longer be able to reply."),
    ),
    Operation(
        "hand_back",
        _("Hand back"),
        inbox.hand_back,
        WORK,
        lambda ticket: ticket.status == TicketStatus.CLAIMED and ticket.mine,
        done=_("It is back in the queue, and the agent answers meanwhile."),
    ),
    Operation(
        "close",
        _("Close ticket"),
        inbox.close,
        WORK,
        while_in(*tickets.UNFINISHED),
        done=_("Closed."),
        explanation=_("The buyer is told, and the agent answers from then on."),
    ),
]
WRITINGS = {"reply": inbox.reply, "note": tickets.add_note}


class WritingForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in WRITINGS])
    text = forms.CharField(max_length=4000)


@admin.register(Ticket)
class InboxAdmin(DeskAdmin):
    tabs = [
        WAITING,
        MINE,
        COLLEAGUES,
        Tab("all", _("All"), ["-pk"], empty=_("No buyer has asked for a person.")),
    ]
    operations = OPERATIONS
    subject_argument = "ticket"
    search_help_text = _("Ticket, order or buyer id")

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.route("pulse/", require_safe(self.pulse_view), "pulse"),
            self.route("<object_id>/write/", require_POST(self.write_view), "write"),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Ticket]:
        return Ticket.objects.annotate(
            mine=Q(assignee=request.user.get_username()), answered=Q(waiting_since=None)
        )

    def searches(self, term: str) -> Iterable[Q]:
        number = whole_number(term.removeprefix("#"))
        return Q(pk=number), Q(orders__key=order_key(term)), Q(buyer_id=term)

    def stamp(self, subject: Ticket) -> str:
        return f"{subject.status}:{subject.assignee}"

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        return super().list_context(request, tab, rows) | {"title": _("Inbox")}

    def page_context(self, request: HttpRequest, subject: Ticket) -> dict[str, Any]:
        rows = self.get_queryset(request).order_by(*MOST_PRESSING)
        queues = [(tab, rows.filter(tab.where)[:PAGE_SIZE]) for tab in (MINE, WAITING)]
        return ticket_context(request, subject) | {"queues": queues}

    def pulse_view(self, request: HttpRequest) -> HttpResponse:
        """A value that changes when an open page is out of date, and with each minute."""
        unfinished = Ticket.objects.filter(status__in=tickets.UNFINISHED).order_by("-pk")
        state: list[object] = [
            f"{timezone.now():%H:%M}",
            *unfinished.values_list("pk", "assignee", "urgency", "waiting_since")[:MAX_COUNT],
        ]
        if "ticket" in request.GET:
            in_session = self.subject(request, request.GET["ticket"]).session_key
            state += [
                Message.objects.filter(session=in_session).aggregate(Max("pk")),
                AuditEntry._base_manager.filter(session_key=in_session).aggregate(Max("pk")),
            ]
        return _plain(salted_hmac(__name__, repr(state)).hexdigest())

    def write_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        """The reply box posts here by script, and keeps its text unless the answer is 204."""
        require(request, WORK)
        ticket, form = self.subject(request, object_id), WritingForm(request.POST)
        if not form.is_valid():
            return _plain(" ".join(str(errors[0]) for errors in form.errors.values()), status=400)
        write = WRITINGS[form.cleaned_data["kind"]]
        try:
            write(ticket=ticket, actor=staff(request), text=form.cleaned_data["text"])
        except ShopError as error:
            return _plain(str(error), status=409)
        return HttpResponse(status=204)


def _plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
