from uuid import UUID

from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.models import Trace, Turn
from tools.api.access import ScopedView
from tools.errors import NotFound
from tools.models import Scope


class TraceView(ScopedView):
    scopes = (Scope.TRACES,)

    def get(self, request: Request, trace_id: str) -> Response:
        try:
            turn = Turn.objects.select_related("trace").get(trace_id=UUID(trace_id))
            steps = turn.trace.steps
        except (ValueError, Turn.DoesNotExist, Trace.DoesNotExist):
            raise NotFound(_("There is no such trace.")) from None
        return Response({"trace_id": str(turn), "release": turn.release_id, "steps": steps})
