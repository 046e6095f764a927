from collections.abc import Callable
from uuid import UUID

from django.shortcuts import get_object_or_404
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from tools.api.access import ScopedView
from tools.api.pagination import page
from tools.api.refunds import ActionBody
from tools.bodies import change_body
from tools.models import ChangeStatus, OrderChange, Scope


class ChangeFilter(BaseModel):
    status: ChangeStatus | None = None


class ChangeListView(ScopedView):
    scopes = (Scope.ORDERS,)

    def get(self, request: Request) -> Response:
        wanted = ChangeFilter.model_validate(request.query_params.dict())
        changes = OrderChange.objects.filter(**wanted.model_dump(exclude_none=True))
        return page(request, changes.select_related("order"), change_body)


class ChangeAnswerView(ScopedView):
    scopes = (Scope.ORDERS,)

    def post(self, request: Request, change_id: UUID, answer: Callable[..., None]) -> Response:
        change = get_object_or_404(OrderChange, pk=change_id)
        answer(change=change, actor=self.actor, note=ActionBody.model_validate(request.data).note)
        return Response(change_body(change))
