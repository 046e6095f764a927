from decimal import Decimal

from django import template

from conversations.timeline import GUARDS, steps_of
from tools.masking import mask_text

register = template.Library()

register.filter("steps", steps_of)
register.filter("masked", mask_text)


@register.filter
def guard_name(guard: str) -> str:
    return str(GUARDS.get(guard, guard))


@register.filter
def cost(millionths: int | None) -> str:
    return f"{Decimal(millionths).scaleb(-6).normalize():f}" if millionths else ""
