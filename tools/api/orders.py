from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from tools.access import find_order
from tools.api.access import ScopedView
from tools.errors import InvalidInput
from tools.models import Order, Scope, Shop
from tools.order_data import OrderData, order_body
from tools.order_files import Tally
from tools.orders import Record, Refused, Upserted, checked_key, upsert_order, upsert_orders
from tools.validation import describe


class OrderView(ScopedView):
    scopes = (Scope.ORDERS,)

    def get(self, request: Request, order_id: str) -> Response:
        order = find_order(Order.objects.all(), shop=Shop.live(), order_id=checked_key(order_id))
        return Response(order_body(order))

    def put(self, request: Request, order_id: str) -> Response:
        body = dict(request.data)
        if checked_key(str(body.pop("order_id", order_id))) != checked_key(order_id):
            raise InvalidInput(_("order_id: the body and the URL name different orders."))
        order, outcome = upsert_order(shop=Shop.live(), order_id=order_id, data=_order_data(body))
        return Response(order_body(order), status=201 if outcome == Upserted.CREATED else 200)


class OrdersBody(BaseModel, extra="forbid"):
    orders: list[dict[str, Any]] = Field(min_length=1, max_length=1000)


class OrdersView(ScopedView):
    scopes = (Scope.ORDERS,)

    def put(self, request: Request) -> Response:
        bodies, tally = OrdersBody.model_validate(request.data).orders, Tally()
        records = (_record(row, body) for row, body in enumerate(bodies, start=1))
        for result in upsert_orders(shop=Shop.live(), records=records):
            tally.add(result)
        return Response(tally.body())


def _record(row: int, body: dict[str, Any]) -> Record | Refused:
    order_id = body.pop("order_id", None)
    if type(order_id) not in (str, int):
        return Refused(row, _("order_id: give the order's number."))
    try:
        return Record(str(order_id), _order_data(body), row)
    except ValidationError as error:
        return Refused(row, describe(error))
    except InvalidInput as error:
        return Refused(row, str(error))


def _order_data(body: dict[str, Any]) -> OrderData:
    data = OrderData.model_validate(body)
    if not data.buyer_id:
        raise InvalidInput(_("buyer_id: must not be empty."))
    return data
