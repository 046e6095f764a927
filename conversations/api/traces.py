from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.models import Session, Trace, Turn
from tools.api.access import ScopedView
from tools.api.pagination import page
from tools.errors import NotFound
from tools.masking import mask_text
from tools.models import Scope, Ticket, TicketStatus


class TicketFilter(BaseModel):
    status: TicketStatus | None = None


class TraceView(ScopedView):
    scopes = (Scope.TRACES,)

    def get(self, request: Request, trace_id: str) -> Response:
        try:
            turn = Turn.objects.select_related("trace").get(trace_id=UUID(trace_id))
            steps = turn.trace.steps
        except (ValueError, Turn.DoesNotExist, Trace.DoesNotExist):
            raise NotFound(_("There is no such trace.")) from None
        return Response({"trace_id": str(turn), "release": turn.release_id, "steps": steps})


class TicketListView(ScopedView):
    scopes = (Scope.TRACES,)

    def get(self, request: Request) -> Response:
        wanted = TicketFilter.model_validate(request.query_params.dict())
        session = Session.objects.filter(key=OuterRef("session_key"))
        tickets = Ticket.objects.filter(**wanted.model_dump(exclude_none=True)).annotate(
            session_id=Subquery(session.values("public_id"))
        )
        return page(request, tickets, _ticket_body)


def _ticket_body(ticket: Any) -> dict[str, Any]:
    return {
        "id": ticket.pk,
        "session_id": ticket.session_id,
        "summary": mask_text(ticket.summary),
        "urgency": ticket.urgency,
        "status": ticket.status,
        "created_at": ticket.created_at.isoformat(),
    }
