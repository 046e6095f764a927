from django import template

from conversations.timeline import GUARDS, spell_cost, steps_of

register = template.Library()

register.filter("steps", steps_of)
register.filter("cost", spell_cost)


@register.filter
def guard_name(guard: str) -> str:
    return str(GUARDS.get(guard, guard))
