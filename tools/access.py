"""Fetching and authorizing in one step. What is somebody else's looks like what is missing."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tools.errors import NotFound
from tools.models import Order, Shop
from tools.models.orders import order_key


def buyer_orders(*, shop: Shop, buyer_id: str) -> QuerySet[Order]:
    # Imported orders may have no buyer id, and neither has a guest.
    orders = Order.objects.of(shop)
    return orders.filter(buyer_id=buyer_id) if buyer_id else orders.none()


def find_order(orders: QuerySet[Order], *, shop: Shop, order_id: str) -> Order:
    try:
        order = orders.get(key=order_key(order_id))
    except Order.DoesNotExist:
        raise NotFound(_("There is no such order.")) from None
    order.shop = shop
    return order


def access_order(*, shop: Shop, buyer_id: str, order_id: str) -> Order:
    return find_order(buyer_orders(shop=shop, buyer_id=buyer_id), shop=shop, order_id=order_id)


def lock_order(order: Order) -> Order:
    """Read an order afresh. Its refunds and changes cannot move until this transaction ends."""
    locked = Order.objects.of(order.shop).select_for_update(no_key=True).get(pk=order.pk)
    locked.shop = order.shop
    return locked
