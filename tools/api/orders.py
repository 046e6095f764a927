from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.response import Response

from tools.access import find_order
from tools.api.access import ScopedView
from tools.errors import InvalidInput
from tools.models import Order, Scope, Shop
from tools.order_data import OrderData, order_body
from tools.orders import Upserted, checked_key, upsert_order


class OrderView(ScopedView):
    scopes = (Scope.ORDERS,)

    def get(self, request: Request, order_id: str) -> Response:
        order = find_order(Order.objects.all(), shop=Shop.live(), order_id=checked_key(order_id))
        return Response(order_body(order))

    def put(self, request: Request, order_id: str) -> Response:
        body = dict(request.data)
        if checked_key(str(body.pop("order_id", order_id))) != checked_key(order_id):
            raise InvalidInput(_("order_id: the body and the URL name different orders."))
        data = OrderData.model_validate(body)
        if not data.buyer_id:
            raise InvalidInput(_("buyer_id: must not be empty."))
        order, outcome = upsert_order(shop=Shop.live(), order_id=order_id, data=data)
        return Response(order_body(order), status=201 if outcome == Upserted.CREATED else 200)
