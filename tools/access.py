"""Fetching and authorizing in one step. What is somebody else's looks like what is missing."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from tools.errors import NotFound
from tools.models import Order, Shop
from tools.models.orders import order_key
from tools.prepared import Prepared

RECENT_ORDERS = 20


def buyer_orders(*, shop: Shop, buyer_id: str) -> QuerySet[Order]:
    # Imported orders may have no buyer id, and neither has a guest.
    orders = Order.objects.of(shop)
    return orders.filter(buyer_id=buyer_id) if buyer_id else orders.none()


def own_order(*, shop: Shop, buyer_id: str, order_id: str) -> Order | None:
    order = _own_order.first(shop.pk, buyer_id, order_key(order_id)) if buyer_id else None
    if order:
        order.shop = shop
    return order


@Prepared
def _own_order(shop_id: str, buyer_id: str, key: str) -> QuerySet[Order]:
    return Order._base_manager.filter(shop=shop_id, buyer_id=buyer_id, key=key)


def same_buyer(order: Order) -> Q:
    """Matches the refunds of an order's buyer. One with no id is known by their e-mail address."""
    if order.buyer_id:
        return Q(buyer_id=order.buyer_id)
    return Q(buyer_id="", order__email__iexact=order.email) if order.email else Q(order=order)


def find_order(orders: QuerySet[Order], *, shop: Shop, order_id: str) -> Order:
    try:
        order = orders.get(key=order_key(order_id))
    except Order.DoesNotExist:
        raise NotFound(_("There is no such order.")) from None
    order.shop = shop
    return order


def find_order_or_parcel(orders: QuerySet[Order], *, shop: Shop, number: str) -> Order:
    """Buyers also quote a parcel's number. It counts if just one of their recent orders has it."""
    try:
        return find_order(orders, shop=shop, order_id=number)
    except NotFound:
        recent = orders.order_by("-placed_at").values_list("number", "shipments")[:RECENT_ORDERS]
        carrying = [
            order_id
            for order_id, parcels in recent
            if order_key(number) in {order_key(each["tracking_number"]) for each in parcels} - {""}
        ]
        if len(carrying) != 1:
            raise
        return find_order(orders, shop=shop, order_id=carrying[0])


def lock_order(order: Order) -> Order:
    """Read an order afresh. Its refunds and changes cannot move until this transaction ends."""
    locked = Order.objects.of(order.shop).select_for_update(no_key=True).get(pk=order.pk)
    locked.shop = order.shop
    return locked
