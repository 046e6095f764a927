"""Pricing a request by the order, the ledger and the rules. Nothing here changes anything."""

from datetime import datetime
from decimal import Decimal

from django.db.models import Sum
from django.utils.translation import gettext as _

from policies.models import PolicyVersion
from policies.rules import Rules
from policies.versions import current_version, version_for_order
from tools import eligibility, money, pricing
from tools.access import same_buyer
from tools.decisions import Decision, RefundRequest, Review
from tools.eligibility import SELLER_FAULTS, Window
from tools.errors import NotEligible
from tools.models import Mode, Order, OrderStatus, ReasonCode, Refund, RefundStatus
from tools.models.refunds import RELEASED
from tools.pricing import Item


def quote_refund(
    *, order: Order, request: RefundRequest, asked_at: datetime, overrule: bool = False
) -> Decision:
    """Price a refund, or raise `NotEligible`. Staff may `overrule` the window and exclusions."""
    eligibility.require_refundable(order)
    if order.status == OrderStatus.PAID:
        raise NotEligible("cancel_first", _("The order has not shipped. Cancel it instead."))
    return _Quote(order, request, asked_at, overrule).decide()


def quote_cancellation(*, order: Order, language: str, asked_at: datetime) -> Decision | None:
    """What cancelling an order that has not shipped would pay back, if anything."""
    if order.balance <= 0:
        return None
    return _Quote(order, RefundRequest(language=language), asked_at, overrule=False).decide()


def goods_left(order: Order) -> list[pricing.Holding]:
    """The units that no refund has claimed yet."""
    return list(_Quote(order, RefundRequest(), order.shop.now(), overrule=True).left.values())


class _Quote:
    def __init__(
        self, order: Order, request: RefundRequest, asked_at: datetime, overrule: bool
    ) -> None:
        self.order, self.shop, self.request = order, order.shop, request
        self.asked_at, self.overrule = asked_at, overrule
        self.version: PolicyVersion = (
            current_version(self.shop.policy_at)
            if self.shop.policy_at
            else version_for_order(placed_at=order.placed_at, now=asked_at)
        )
        self.rules: Rules = self.version.rules
        self.refunds = list(order.refunds.exclude(status__in=RELEASED)) if order.reserved else []
        self.earlier = [Decision.model_validate(refund.decision) for refund in self.refunds]
        self.claimed = [item for old in self.earlier if not old.keeps_goods for item in old.items]
        self.parts_of_the_price = sum(
            refund.amount
            for refund, old in zip(self.refunds, self.earlier, strict=True)
            if old.keeps_goods
        )
        self.left = pricing.holdings(order, claimed=self.claimed, rules=self.rules)
        self.seller_fault = request.reason_code in SELLER_FAULTS
        sent = order.status in (OrderStatus.SHIPPED, OrderStatus.DELIVERED) or (
            order.status == OrderStatus.CANCELLED and bool(order.delivered_at)
        )
        self.goods_left_the_shop = sent and request.reason_code != ReasonCode.NOT_RECEIVED
        self.review: list[Review] = []

    def decide(self) -> Decision:
        if self.order.cancelled_unpaid:
            self._refuse(NotEligible("cancelled_unpaid", _("The order has not been paid.")))
        items = eligibility.choose_items(self.left, self.request)
        window = self._open_window()
        items, left_out = self._without_excluded(items)

        everything = sum(item.quantity for item in items) == sum(
            holding.quantity for holding in self.left.values()
        )
        goods = sum(item.value for item in items)
        shipping = self._shipping() if everything else 0
        # After other returns, only staff can tell which goods a part of the price was for.
        paid_ahead = self.parts_of_the_price if everything and not self.claimed else 0
        price = min(goods + shipping - paid_ahead, self.order.balance)
        asked = self._asked_amount(price)
        keeps_goods = asked < price
        needs_return = self.goods_left_the_shop and not keeps_goods and self._worth_returning(goods)
        buyer_pays = needs_return and not self.seller_fault and self.rules.postage_payer == "buyer"
        postage = min(self._in_minor_units(self.rules.postage_deduction), asked) * buyer_pays
        amount = asked - postage
        if amount <= 0:
            raise eligibility.nothing_to_pay()

        self.review += self._doubts(everything, deducted=goods + shipping - price)
        self.review += self._limits_passed(amount)
        return Decision(
            items=items,
            shipping=shipping,
            already_refunded=goods + shipping - price,
            postage=postage,
            not_asked=price - asked,
            amount=amount,
            currency=self.order.currency,
            keeps_goods=keeps_goods,
            needs_return=needs_return,
            buyer_pays_postage=buyer_pays,
            left_out=left_out,
            deadline=window and window.deadline,
            review=list(dict.fromkeys(self.review)),
            policy_version=self.version.pk,
            clause=window and window.clause,
            overrules=window.overrules if window else [],
        )

    def _open_window(self) -> Window | None:
        """The rule's window, or once that has closed, a longer one that the text promises."""
        # Searches read today's text, which an older order's rules may not follow either.
        today = current_version(self.shop.policy_at or self.asked_at)
        window = eligibility.return_window(self.order, self.request, self.version, searched=today)
        asked_on = self.shop.day_of(self.asked_at)
        if window is None or asked_on <= window.deadline:
            return window
        promised = eligibility.promised_window(window, self.version, self.request.language)
        if asked_on <= promised.deadline:
            # The text is read by patterns, so it can prevent a refusal but never grant a refund.
            self.review.append(Review.PROMISED)
            return promised
        self._refuse(eligibility.too_late(window))
        return window

    def _refuse(self, refusal: NotEligible) -> None:
        if not self.overrule:
            raise refusal
        self.review.append(Review.OVERRULED)

    def _without_excluded(self, items: list[Item]) -> tuple[list[Item], list[str]]:
        """Exclusions limit a change of mind. Faulty goods are a separate right."""
        excluded = [item for item in items if self.left[item.sku].excluded]
        if self.seller_fault or not self.goods_left_the_shop or not excluded:
            return items, []
        titles = [item.title for item in excluded]
        if not self.request.items and len(excluded) < len(items):
            return [item for item in items if not self.left[item.sku].excluded], titles
        clause = eligibility.cite(self.version, "excluded_goods", self.request.language)
        message = _("These goods cannot be returned without a fault.")
        self._refuse(NotEligible("not_returnable", message, titles=titles, clause=clause))
        return items, []

    def _shipping(self) -> int:
        """The shipping fee goes back with the last of the goods, if the rules say so."""
        due = (
            not self.goods_left_the_shop
            or self.rules.refund_shipping == "whole_order"
            or (self.rules.refund_shipping == "seller_fault" and self.seller_fault)
        )
        refunded = sum(old.shipping for old in self.earlier if not old.keeps_goods)
        return max(pricing.shipping_paid(self.order) - refunded, 0) if due else 0

    def _asked_amount(self, price: int) -> int:
        if self.request.amount is None:
            return price
        asked = money.to_minor(self.request.amount, self.order.currency)
        if asked > price:
            raise NotEligible(
                "amount_too_high",
                _("That is more than is left to refund."),
                refundable=money.decimal_string(price, self.order.currency),
                currency=self.order.currency,
            )
        if any(
            old.keeps_goods and old.amount == asked and refund.status != RefundStatus.PAID
            for refund, old in zip(self.refunds, self.earlier, strict=True)
        ):
            raise NotEligible("already_requested", _("The same refund is already under way."))
        self.review.append(Review.FREE_AMOUNT)
        return asked

    def _worth_returning(self, goods: int) -> bool:
        # Counting earlier refunds stops an order from being kept whole, a cheap unit at a time.
        value = goods + sum(item.value for item in self.claimed)
        return value >= self._in_minor_units(self.rules.keep_below or Decimal(0))

    def _in_minor_units(self, rule_amount: Decimal) -> int:
        """The rules' amounts are in the shop's currency, and do not apply in another."""
        currency = self.order.currency
        if currency != self.shop.currency:
            return 0
        return money.to_minor(round(rule_amount, money.decimals(currency)), currency)

    def _doubts(self, everything: bool, *, deducted: int) -> list[Review]:
        order, restored_at = self.order, self.shop.restored_at
        skus = {line["sku"] for line in order.lines} or {""}
        unplaced = order.refunded_outside + self.parts_of_the_price
        if everything:
            may_overlap = deducted < unplaced
        else:
            may_overlap = bool(unplaced) or any(item.sku not in skus for item in self.claimed)
        fired = {
            Review.MODE: self.shop.mode != Mode.AUTO,
            Review.CLAIM: self.request.reason_code != ReasonCode.CHANGED_MIND,
            Review.NOT_DELIVERED: order.status == OrderStatus.SHIPPED,
            Review.CANCELLED: order.status == OrderStatus.CANCELLED,
            Review.NO_DELIVERY_DATE: order.status == OrderStatus.DELIVERED
            and not order.delivered_at,
            Review.EARLIER_REFUND: may_overlap,
            Review.PRESUMED_OURS: bool(order.refunded_presumed),
            Review.RESTORED: bool(restored_at and order.placed_at < restored_at),
            Review.UNCLEAR_PRICES: not everything and not pricing.lines_explain_total(order),
        }
        return [reason for reason, applies in fired.items() if applies]

    def _limits_passed(self, amount: int) -> list[Review]:
        order, shop = self.order, self.shop
        if order.currency != shop.currency:
            return [Review.CURRENCY]
        midnight = shop.start_of(shop.day_of(shop.now()))
        today = (
            Refund.objects.of(shop)
            .filter(automatic=True, created_at__gte=midnight)
            .exclude(status__in=RELEASED)
            .aggregate(
                shop=Sum("amount", default=0),
                buyer=Sum("amount", default=0, filter=same_buyer(order)),
            )
        )
        room = {
            Review.ORDER_LIMIT: shop.order_limit - order.reserved - order.refunded_outside,
            Review.BUYER_LIMIT: shop.buyer_daily_limit - today["buyer"],
            Review.DAILY_LIMIT: shop.daily_limit - today["shop"],
        }
        return [limit for limit, left in room.items() if amount > left]
