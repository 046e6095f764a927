from typing import Any

from django.db.models import OuterRef, Subquery
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.models import Session
from tools.api.access import ScopedView
from tools.api.pagination import page
from tools.masking import mask_text
from tools.models import Scope, Ticket, TicketStatus


class TicketFilter(BaseModel):
    status: TicketStatus | None = None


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
