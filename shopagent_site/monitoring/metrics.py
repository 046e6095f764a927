"""Prometheus metrics, read from the database at each scrape.

So any process on any machine gives the whole shop's figures, and a turn pays nothing for them.
They are gauges: a total since the start would be a scan of everything, and fall with retention.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from math import ceil
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone
from django_q.models import OrmQ
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from conversations.budgets import tokens_today
from conversations.models import StopReason, Turn, TurnStatus
from shopagent_site.models import Incident, IncidentKind
from shopagent_site.monitoring import heartbeat
from tools.models import Mode, Refund, Shop, Ticket
from tools.models.refunds import UNSETTLED
from tools.tickets import UNFINISHED

WINDOW = timedelta(minutes=5)
QUANTILES = (0.5, 0.95, 0.99)
USAGE = ("model_calls", "prompt_tokens", "completion_tokens", "cost")
Gauges = Iterator[GaugeMetricFamily]


class ShopCollector(Collector):
    def collect(self) -> Gauges:
        shop, now = Shop.live(), timezone.now()
        recent = Turn.objects.filter(received_at__gt=now - WINDOW, status=TurnStatus.DONE)
        yield _by("mode", "The shop's mode.", "mode", {shop.mode: 1}, Mode.values)
        yield from _turns(recent)
        yield _latency(recent)
        yield _gauge("tokens_today", "Tokens used in the shop's day.", tokens_today(shop))
        yield _gauge("tokens_budget", "The daily token budget.", settings.AGENT_DAILY_TOKENS)
        yield from _queue("refunds", Refund.objects.all(), UNSETTLED, "status_since", now)
        yield from _queue("tickets", Ticket.objects.all(), UNFINISHED, "created_at", now)
        yield from _workers()


def _turns(recent: QuerySet[Turn]) -> Gauges:
    keywords: dict[str, Counter[str]] = {each: Counter() for each in ("tools", "errors", "guards")}
    reasons, engines, usage = Counter[str](), Counter[str](), Counter[str]()
    sums = {f"all_{name}": Sum(name) for name in USAGE}
    for row in recent.values("engine", "stop_reason", *keywords).annotate(n=Count("*"), **sums):
        reasons[row["stop_reason"]] += row["n"]
        engines[row["engine"] or "none"] += row["n"]
        usage.update({name: row[f"all_{name}"] for name in USAGE})
        for column, counts in keywords.items():
            counts.update(dict.fromkeys(row[column].split(), row["n"]))

    yield _by("turns_5m", "Turns answered.", "stop_reason", reasons, StopReason.values)
    yield _by("engine_turns_5m", "Turns by engine.", "engine", engines, ["llm", "builtin"])
    yield _by("tool_turns_5m", "Turns that ran a tool.", "tool", keywords["tools"])
    yield _by("error_turns_5m", "Turns that met an error.", "error", keywords["errors"])
    yield _by("guard_turns_5m", "Turns in which a guard stepped in.", "guard", keywords["guards"])
    yield _gauge("model_calls_5m", "Calls to the model.", usage["model_calls"])
    tokens = {kind: usage[f"{kind}_tokens"] for kind in ("prompt", "completion")}
    yield _by("tokens_5m", "Tokens used.", "kind", tokens)
    yield _gauge("cost_5m", "The model's cost, in its prices' currency.", usage["cost"] / 1e6)


def _latency(recent: QuerySet[Turn]) -> GaugeMetricFamily:
    times = sorted(recent.values_list("latency_ms", flat=True))
    seconds = {str(q): times[ceil(q * len(times)) - 1] / 1000 for q in QUANTILES if times}
    return _by("turn_latency_5m_seconds", "The time that turns took.", "quantile", seconds)


def _queue(
    name: str, rows: QuerySet[Any], statuses: Iterable[str], since: str, now: datetime
) -> Gauges:
    groups = rows.filter(status__in=statuses).values_list("status")
    figures = list(groups.annotate(size=Count("*"), oldest=Min(since)))
    sizes = {status: size for status, size, _oldest in figures}
    waits = {status: (now - oldest).total_seconds() for status, _size, oldest in figures}
    yield _by(f"open_{name}", f"Unfinished {name}.", "status", sizes, statuses)
    yield _by(f"open_{name}_oldest_seconds", "The longest wait.", "status", waits, statuses)


def _workers() -> Gauges:
    running = heartbeat.is_recent(heartbeat.last_beat())
    yield _gauge("worker_up", "1 if a worker ran within three minutes.", running)
    queued = dict(OrmQ.objects.values_list("key").annotate(n=Count("*")))
    cluster: dict[str, Any] = settings.Q_CLUSTER
    queues = [cluster["name"], *cluster["ALT_CLUSTERS"]]
    yield _by("queued_tasks", "Tasks waiting or running.", "queue", queued, queues)
    incidents = dict(Incident.objects.values_list("kind").annotate(n=Count("*")))
    yield _by("incidents", "Open incidents.", "kind", incidents, IncidentKind.values)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"shopagent_{name}", meaning, value)


def _by(
    name: str, meaning: str, label: str, values: Mapping[str, float], always: Iterable[str] = ()
) -> GaugeMetricFamily:
    """`always` names the series that read 0 rather than vanish."""
    family = GaugeMetricFamily(f"shopagent_{name}", meaning, labels=[label])
    for key, value in {**dict.fromkeys(always, 0), **values}.items():
        family.add_metric([str(key)], value)
    return family
