from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from tools.api.access import ScopedView
from tools.api.pagination import page
from tools.api.refunds import ActionBody
from tools.models import ChangeStatus, OrderChange, Scope


class ChangeFilter(BaseModel):
    status: ChangeStatus | None = None


def change_body(change: OrderChange) -> dict[str, Any]:
    return {
        "id": str(change.pk),
        "order_id": change.order.number,
        "kind": change.kind,
        "address": change.address or None,
        "status": change.status,
        "created_at": change.created_at.isoformat(),
    }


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
