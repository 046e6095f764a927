from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from tools.api.access import ScopedView
from tools.models import Scope, Shop
from tools.stock import StockData, update_stock


class StockBody(BaseModel, extra="forbid"):
    items: list[StockData] = Field(min_length=1, max_length=5000)


class StockView(ScopedView):
    scopes = (Scope.ORDERS,)

    def put(self, request: Request) -> Response:
        items = StockBody.model_validate(request.data).items
        update_stock(shop=Shop.live(), items=items)
        return Response({"stored": len({item.sku for item in items})})
