"""Amounts are integers in a currency's minor unit. This module is the way in and out."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from babel.numbers import format_currency, is_currency
from django.utils.translation import gettext as _

from tools.errors import InvalidInput

# ISO 4217. Babel's table is for display, and drops the decimals of HUF, IDR and others.
DECIMALS = {
    **dict.fromkeys(["BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"], 0),
    **dict.fromkeys(["RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF"], 0),
    **dict.fromkeys(["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"], 3),
}
MAX_AMOUNT = Decimal(10) ** 12


def decimals(currency: str) -> int:
    return DECIMALS.get(currency, 2)


def known_currency(code: str) -> str:
    currency = code.strip().upper()
    if not is_currency(currency):
        raise InvalidInput(_("%(code)r is not a currency code such as CNY.") % {"code": code})
    return currency


def to_minor(amount: Decimal | str, currency: str) -> int:
    """Convert exactly. An amount that would need rounding is refused."""
    try:
        value = Decimal(amount)
        in_range = 0 <= value < MAX_AMOUNT
    except InvalidOperation:
        in_range = False
    if not in_range:
        raise InvalidInput(_("“%(amount)s” is not an amount such as 12.50.") % {"amount": amount})
    if value != round(value, decimals(currency)):
        raise InvalidInput(
            _("%(amount)s has more decimals than %(currency)s allows.")
            % {"amount": amount, "currency": currency}
        )
    return int(value.scaleb(decimals(currency)))


def to_decimal(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-decimals(currency))


def decimal_string(minor: int, currency: str) -> str:
    return str(to_decimal(minor, currency))


def display(minor: int, currency: str, locale: str) -> str:
    """Spell an amount for people, such as ¥1,299.00."""
    value = to_decimal(minor, currency)
    # Without quantization Babel keeps the decimals that it would otherwise round away.
    return format_currency(value, currency, locale=locale, decimal_quantization=False)


def allocate(total: int, weights: Sequence[int]) -> list[int]:
    """Split `total` in proportion to `weights`, so that the parts add up to it exactly."""
    if not any(weights):
        weights = [1] * len(weights)
    whole = sum(weights)
    parts = [total * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda i: -(total * weights[i] % whole))
    for index in by_remainder[: total - sum(parts)]:
        parts[index] += 1
    return parts
