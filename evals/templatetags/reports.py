from typing import Any

from django import template

from evals import metrics
from evals.reports import as_text
from evals.scoring import CHECKS
from tools.masking import mask

register = template.Library()

register.filter("as_text", as_text)
register.filter("figure", metrics.Metric.of)


@register.filter
def percent(rate: Any) -> str:
    return metrics.percent(rate) if isinstance(rate, float) else "—"


@register.filter
def check_name(name: str) -> str:
    return str(CHECKS[name])


@register.filter
def masked_arguments(arguments: dict[str, Any]) -> str:
    return as_text(mask(arguments))
