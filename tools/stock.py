"""The stock list that the shop keeps up to date."""

from django.db.models import Q

from tools.models import Shop, StockItem

MAX_MATCHES = 5


def find_stock(*, shop: Shop, query: str) -> list[StockItem]:
    named = Q(sku__iexact=query) | Q(title__icontains=query)
    return list(StockItem.objects.of(shop).filter(named).order_by("title")[:MAX_MATCHES])
