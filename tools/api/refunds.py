from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from tools import money, refunds, settlement
from tools.api.access import ScopedView
from tools.api.pagination import page
from tools.bodies import refund_body
from tools.models import Refund, RefundStatus, Scope
from tools.order_data import Amount
from tools.orders import checked_key
from tools.validation import Text


class RefundFilter(BaseModel):
    order_id: str | None = None
    status: RefundStatus | None = None


class ActionBody(BaseModel, extra="forbid", str_strip_whitespace=True):
    note: Text = Field("", max_length=2000)
    reference: Text = Field("", max_length=255)


class ApprovalBody(ActionBody):
    amount: Amount | None = None


class RefundListView(ScopedView):
    scopes = (Scope.REFUNDS,)

    def get(self, request: Request) -> Response:
        wanted = RefundFilter.model_validate(request.query_params.dict())
        rows = Refund.objects.select_related("order")
        if wanted.order_id is not None:
            rows = rows.filter(order__key=checked_key(wanted.order_id))
        if wanted.status:
            rows = rows.filter(status=wanted.status)
        return page(request, rows, refund_body)


class RefundActionView(ScopedView):
    scopes: tuple[str, ...] = (Scope.REFUNDS,)

    def post(self, request: Request, refund_id: UUID) -> Response:
        refund = get_object_or_404(Refund, pk=refund_id)
        self.act(refund, dict(request.data))
        return Response(refund_body(refund))

    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        raise NotImplementedError


class ApproveView(RefundActionView):
    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        body = ApprovalBody.model_validate(data)
        amount = None if body.amount is None else money.to_minor(body.amount, refund.currency)
        refunds.approve_refund(refund=refund, actor=self.actor, note=body.note, amount=amount)


class RejectView(RefundActionView):
    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        body = ActionBody.model_validate(data)
        refunds.reject_refund(refund=refund, actor=self.actor, note=body.note)


class ReceiveView(RefundActionView):
    scopes = (Scope.RETURNS, Scope.REFUNDS)

    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        body = ActionBody.model_validate(data)
        refunds.receive_goods(refund=refund, actor=self.actor, note=body.note)


class PaidView(RefundActionView):
    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        body = ActionBody.model_validate(data)
        settlement.mark_paid(
            refund=refund, actor=self.actor, reference=body.reference, note=body.note
        )


class CheckView(RefundActionView):
    def act(self, refund: Refund, data: dict[str, Any]) -> None:
        settlement.ask_gateway(refund=refund)
