"""The names and formats under which figures are shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def percent(rate: float) -> str:
    return f"{rate:.1%}".replace(".0%", "%")


def cost_figure(cost: float) -> str:
    return f"{cost:.6f}".rstrip("0").rstrip(".")


whole = "{:,.0f}".format
milliseconds = "{:,.0f} ms".format


@dataclass(frozen=True)
class Metric:
    name: str
    label: "StrOrPromise"
    format: Callable[[float], str]

    def of(self, figures: Mapping[str, Any]) -> str:
        value = figures.get(self.name)
        return "—" if value is None else self.format(value)


METRICS = [
    Metric("success_rate", _("Success rate"), percent),
    Metric("pass_k", "pass^k", percent),
    Metric("passed", _("Passed"), whole),
    Metric("failed", _("Failed"), whole),
    Metric("errors", _("Errors"), whole),
    Metric("tool_exact", _("Exact tool match"), percent),
    Metric("tool_recall", _("Tool recall"), percent),
    Metric("argument_accuracy", _("Argument accuracy"), percent),
    Metric("ask_back_rate", _("Ask-back rate"), percent),
    Metric("empty_rate", _("Empty answers"), percent),
    Metric("avg_steps", _("Steps per turn"), "{:.2f}".format),
    Metric("guard_interventions", _("Guard interventions"), whole),
    Metric("latency_p50_ms", _("Latency p50"), milliseconds),
    Metric("latency_p95_ms", _("Latency p95"), milliseconds),
    Metric("tokens", _("Tokens"), whole),
    Metric("cost", _("Cost"), cost_figure),
]
CANARY_METRICS = [
    Metric("sessions", _("Sessions"), whole),
    Metric("turns", _("Turns"), whole),
    Metric("handed_off", _("Sessions handed to staff"), percent),
    Metric("troubled", _("Turns in which the model failed"), percent),
    Metric("guarded", _("Turns in which a guard stepped in"), percent),
    Metric("mean_latency_ms", _("Mean latency"), milliseconds),
    Metric("mean_tokens", _("Tokens per turn"), whole),
    Metric("mean_cost", _("Cost per turn"), lambda millionths: cost_figure(millionths / 10**6)),
]
