from django import template

from conversations.timeline import GUARDS, spell_cost, steps_of
from conversations.tool_labels import error_label, tool_label

register = template.Library()

register.filter("steps", steps_of)
register.filter("cost", spell_cost)
register.filter(tool_label)
register.filter(error_label)


@register.filter
def tool_labels(names: str) -> str:
    return " · ".join(map(tool_label, names.split()))


@register.filter
def guard_name(guard: str) -> str:
    return str(GUARDS.get(guard, guard))
