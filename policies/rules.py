from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import BaseModel, Field

MAX_WINDOW_DAYS = 3650


class Rules(BaseModel, frozen=True, extra="forbid"):
    """The part of a policy that code applies. Amounts are in major units of the shop's currency."""

    return_days: int = Field(default=7, ge=0, le=MAX_WINDOW_DAYS)
    quality_days: int = Field(default=15, ge=0, le=MAX_WINDOW_DAYS)
    refund_shipping: Literal["whole_order", "seller_fault", "never"] = "whole_order"
    postage_payer: Literal["buyer", "shop"] = "buyer"
    postage_deduction: Decimal = Field(default=Decimal(0), ge=0)
    keep_below: Decimal | None = Field(default=None, ge=0)
    excluded_skus: tuple[str, ...] = ()
    excluded_if_agreed_skus: tuple[str, ...] = ()

    def excludes(self, sku: str, *, agreed: bool) -> bool:
        """Whether the goods cannot be returned for a change of mind."""
        patterns = self.excluded_skus + (self.excluded_if_agreed_skus if agreed else ())
        return any(_matches(sku, pattern) for pattern in patterns)

    def differences_from(self, other: "Rules") -> set[str]:
        return {name for name, value in self if value != getattr(other, name)}


def _matches(sku: str, pattern: str) -> bool:
    # Only * is a wildcard: brackets and question marks occur in real SKUs.
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(sku.casefold(), literal.casefold())
