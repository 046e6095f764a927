"""A refund request, and the stored explanation of what was decided about it."""

from datetime import date
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field

from tools.models import ReasonCode
from tools.pricing import Item
from tools.validation import Text


class WantedItem(BaseModel, extra="forbid"):
    sku: Text = Field(max_length=500)
    quantity: int = Field(ge=1)


class RefundRequest(BaseModel, frozen=True):
    reason: str = ""
    reason_code: ReasonCode = ReasonCode.CHANGED_MIND
    items: list[WantedItem] | None = None
    amount: Decimal | None = None
    # The language in which to cite the policy.
    language: str = "en"


class Review(models.TextChoices):
    """Why a person must look at a refund."""

    MODE = "mode", _("The shop reviews every refund.")
    CLAIM = "claim", _("It rests on the buyer's claim.")
    FREE_AMOUNT = "free_amount", _("The amount was named, and is not the goods' price.")
    PROMISED = "promised", _("It is too late by the rules, but in time by the policy's text.")
    NO_DELIVERY_DATE = "no_delivery_date", _("The delivery date is unknown.")
    NOT_DELIVERED = "not_delivered", _("The parcel is still on its way.")
    CANCELLED = "cancelled", _("The order is cancelled, and may have been refunded already.")
    CURRENCY = "currency", _("The order is not in the shop's currency.")
    ORDER_LIMIT = "order_limit", _("The order's refunds together exceed the automatic limit.")
    BUYER_LIMIT = "buyer_limit", _("It exceeds this buyer's automatic limit for the day.")
    DAILY_LIMIT = "daily_limit", _("It exceeds the shop's automatic limit for the day.")
    EARLIER_REFUND = "earlier_refund", _("An earlier refund may have covered the same goods.")
    PRESUMED_OURS = "presumed_ours", _("A refund that the shop reports may not be our earlier one.")
    UNCLEAR_PRICES = "unclear_prices", _("The order's lines do not add up to its total.")
    RESTORED = "restored", _("The ledger is from a backup, and may lack a refund of this order.")
    OVERRULED = "overruled", _("Staff started it outside the return rules.")


class Decision(BaseModel, frozen=True):
    """The arithmetic, the rules that fired and the policy behind one refund, in minor units.

    amount = the items' values + shipping - already_refunded - postage - not_asked
    """

    items: list[Item]
    shipping: int
    already_refunded: int
    postage: int
    not_asked: int
    amount: int
    currency: str
    # A part of the price for goods that the buyer keeps. They can still be returned later.
    keeps_goods: bool
    needs_return: bool
    buyer_pays_postage: bool
    # Titles of goods that cannot be returned, and were left out of "everything".
    left_out: list[str]
    deadline: date | None
    review: list[Review]
    policy_version: int
    clause: dict[str, Any] | None
    # The passages that a policy search would find then, and that say otherwise.
    overrules: list[str] = []
