import unicodedata
from typing import NotRequired, TypedDict

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from tools.models.shops import ShopOwned


class OrderStatus(models.TextChoices):
    UNPAID = "unpaid", _("Unpaid")
    PAID = "paid", _("Awaiting shipment")
    SHIPPED = "shipped", _("Shipped")
    DELIVERED = "delivered", _("Delivered")
    CANCELLED = "cancelled", _("Cancelled")


class Line(TypedDict):
    sku: str
    title: str
    quantity: int
    unit_price: int
    returnable: bool
    exclusion_agreed: bool
    paid: NotRequired[int]


class ParcelEvent(TypedDict):
    at: str
    text: str


class Shipment(TypedDict):
    carrier: str
    tracking_number: str
    events: list[ParcelEvent]


class ReportedRefund(TypedDict):
    """Money that a file or a platform says went back: our payout, or the shop's own refund."""

    amount: int
    # The latest time at which it can have been made.
    by: str
    # What names it. Empty for a rise in a file's running total.
    marks: list[str]


def order_key(number: str) -> str:
    """The spelling under which "#A1001", "a1001" and "Ａ１００１" are one order."""
    return unicodedata.normalize("NFKC", number).strip().removeprefix("#").strip().casefold()


class Order(ShopOwned):
    """Our copy of an order that the shop's own system owns. Amounts are in minor units."""

    number = models.CharField(_("order number"), max_length=64)
    key = models.CharField(max_length=64, editable=False)
    buyer_id = models.CharField(_("buyer"), max_length=128, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=OrderStatus)
    # It went from unpaid straight to cancelled, so its total may never have been paid.
    cancelled_unpaid = models.BooleanField(default=False, editable=False)
    currency = models.CharField(_("currency"), max_length=3)
    total = models.PositiveBigIntegerField(_("total"))
    discount = models.PositiveBigIntegerField(_("discount"), default=0)
    shipping_fee = models.PositiveBigIntegerField(_("shipping fee"), default=0)
    tax = models.PositiveBigIntegerField(_("tax"), default=0)
    refunded_outside = models.PositiveBigIntegerField(_("refunded by the shop itself"), default=0)
    # `tools.reported_refunds` works that figure out, from what the API states (without our own
    # payouts) and what others report (with them). It also says how much it presumed to be ours.
    refunded_stated = models.PositiveBigIntegerField(default=0, editable=False)
    reported_refunds = models.JSONField(default=list, editable=False)
    refunded_presumed = models.PositiveBigIntegerField(default=0, editable=False)
    # The sum of our refunds that are not rejected or withdrawn, and the most that it may be.
    # The ceiling is the total, unless the shop has since lowered that below what is reserved.
    reserved = models.PositiveBigIntegerField(default=0, editable=False)
    ceiling = models.PositiveBigIntegerField(editable=False)
    placed_at = models.DateTimeField(_("placed"))
    delivered_at = models.DateTimeField(_("delivered"), null=True, blank=True)
    updated_at = models.DateTimeField(_("updated by the shop"), null=True, blank=True)
    # Replaced whole and always read with the order, so one row answers a lookup.
    lines = models.JSONField(default=list)
    shipments = models.JSONField(default=list)
    recipient = models.JSONField(default=dict)
    email = models.CharField(_("e-mail"), max_length=254, blank=True)
    payment_reference = models.CharField(_("payment reference"), max_length=255, blank=True)
    note = models.TextField(_("note"), blank=True)
    # Its buyer was erased. It takes the shop's figures from now on, and nothing personal.
    erased = models.BooleanField(default=False, editable=False)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        constraints = [
            models.UniqueConstraint(fields=["key", "shop"], name="one_order_per_number"),
            models.CheckConstraint(
                condition=Q(reserved__lte=F("ceiling")), name="order_never_overdrawn"
            ),
        ]
        indexes = [
            models.Index(fields=["buyer_id", "shop", "-placed_at"]),
            models.Index(fields=["shop", "-placed_at"]),
            models.Index(
                Lower("email"),
                "shop",
                "buyer_id",
                condition=Q(buyer_id=""),
                name="guest_orders_by_email",
            ),
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def balance(self) -> int:
        """What can still be refunded. Below zero if the shop's own changes overdrew the order."""
        paid = 0 if self.status == OrderStatus.UNPAID else self.total
        return paid - self.refunded_outside - self.reserved
