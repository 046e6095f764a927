"""The charts for a period, each with its figure for the whole period and for the one before."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal
from django.db.models import Case, Sum, When
from django.http import HttpRequest
from django.utils.translation import gettext as _

from conversations.daily_figures import DAY, Figures, Outcome, figures_for
from conversations.intents import Intent
from conversations.models import Rating
from conversations.timeline import GUARDS
from tools import money
from tools.charts import Chart, Series
from tools.locales import active_locale
from tools.models import Refund, RefundStatus, Shop

# The days in each period, and in each of its bars.
PERIODS = {7: 1, 14: 1, 30: 1, 84: 7}
USUAL_PERIOD = 14
RANKED = 6
OUTCOME_TONES = {
    Outcome.RESOLVED: "",
    Outcome.ANSWERED: "soft",
    Outcome.STAFF: "info",
    Outcome.UNRESOLVED: "warn",
}


@dataclass(frozen=True)
class Trend:
    chart: Chart
    figure: str
    before: str = ""
    note: str = ""


class Period:
    def __init__(self, shop: Shop, length: int) -> None:
        today = shop.day_of(shop.now())
        twice = [today - ago * DAY for ago in reversed(range(2 * length))]
        figures = figures_for(shop, twice)
        self.shop, self.locale = shop, active_locale()
        step = PERIODS[length]
        # Each part is a day or a week.
        self.parts = [
            sum(figures[n : n + step], Figures()) for n in range(length, 2 * length, step)
        ]
        self.total, self.before = sum(self.parts, Figures()), sum(figures[:length], Figures())
        starts = twice[length::step]
        self.edges = [shop.start_of(day) for day in [*starts, today + DAY]]
        self.labels = [format_skeleton("Md", day, locale=self.locale) for day in starts]

    def series(self, name: str, of: Callable[[Figures], float | None], tone: str = "") -> Series:
        return Series(name, [of(part) for part in self.parts], tone)

    def trend(self, chart: Chart, of: Callable[[Figures], float | None], note: str = "") -> Trend:
        now, before = of(self.total), of(self.before) if self.before.conversations else None
        return Trend(
            chart,
            figure="—" if now is None else chart.format(now),
            before="" if before is None else chart.format(before),
            note=note,
        )

    def compact(self, number: float) -> str:
        return format_compact_decimal(number, locale=self.locale, fraction_digits=1)


def trends(request: HttpRequest, shop: Shop, days: int) -> dict[str, Any]:
    period, may = Period(shop, days), request.user.has_perm
    shown: dict[str, Any] = {"trends": [], "rankings": []}
    if may("conversations.view_dailyfigures") and period.total.conversations:
        shown |= {"conversations": _conversations(period), "outcomes": _outcomes(period.total)}
        shown["trends"] += [_resolved(period), _satisfaction(period), _handoffs(period)]
        intents = _ranked(period.total.intents, dict(Intent.choices), but=Intent.SMALLTALK)
        shown["rankings"].append((_("What buyers asked about"), intents, _("Only small talk.")))
    if may("conversations.view_refund_totals") and Refund.objects.exists():
        shown["trends"].append(_refunded(period))
    if may("conversations.view_tokencount") and period.total.conversations:
        shown["trends"] += [_latency(period), _cost(period)]
        guards = _ranked(period.total.guards, GUARDS)
        shown["rankings"].append((_("Guard interventions"), guards, _("No guard had to step in.")))
    return shown


def _conversations(period: Period) -> Trend:
    series = [
        Series(str(outcome.label), [part.outcomes[outcome] for part in period.parts], tone)
        for outcome, tone in OUTCOME_TONES.items()
    ]
    chart = Chart("bar", _("Conversations"), period.labels, series, "{:,.0f}".format)
    return period.trend(chart, lambda figures: figures.conversations)


def _outcomes(total: Figures) -> list[dict[str, Any]]:
    meanings = {
        Outcome.RESOLVED: _(
            "The buyer rated a reply helpful or was granted a refund, and nothing was left open."
        ),
        Outcome.ANSWERED: _("The buyer left without saying if it helped. Not counted as resolved."),
        Outcome.STAFF: _("A handoff, a refund to review or an order change to apply."),
        Outcome.UNRESOLVED: _("Rated not helpful, or left at a question or an error."),
    }
    return [
        {
            "name": outcome.label,
            "meaning": meanings[outcome],
            "tone": tone,
            "share": f"{total.outcomes[outcome] / total.conversations:.0%}",
        }
        for outcome, tone in OUTCOME_TONES.items()
    ]


def _share(period: Period, title: str, of: Callable[[Figures], float | None], note: str) -> Trend:
    chart = Chart("line", title, period.labels, [period.series(title, of)], "{:.0%}".format, top=1)
    return period.trend(chart, of, note)


def _resolved(period: Period) -> Trend:
    counts = {"part": period.total.outcomes[Outcome.RESOLVED], "all": period.total.conversations}
    note = _("%(part)d of %(all)d conversations") % counts
    return _share(period, str(Outcome.RESOLVED.label), lambda figures: figures.resolved, note)


def _satisfaction(period: Period) -> Trend:
    ratings = period.total.ratings
    note = _("%(part)d of %(all)d ratings") % {"part": ratings[Rating.UP], "all": ratings.total()}
    return _share(period, _("Rated helpful"), lambda figures: figures.satisfaction, note)


def _handoffs(period: Period) -> Trend:
    series = period.series(_("Handoffs"), lambda figures: figures.handoffs, "info")
    chart = Chart("bar", series.name, period.labels, [series], "{:,.0f}".format)
    return period.trend(chart, lambda figures: figures.handoffs, _("Tickets opened"))


def _latency(period: Period) -> Trend:
    def duration(milliseconds: float) -> str:
        return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"

    series = [
        period.series(_("Median"), lambda figures: figures.latency(0.5)),
        period.series(_("95th percentile"), lambda figures: figures.latency(0.95), "soft"),
    ]
    chart = Chart("line", _("Time to reply"), period.labels, series, duration)
    note = _("Median. 95%% within %(time)s") % {"time": duration(period.total.latency(0.95) or 0)}
    return period.trend(chart, lambda figures: figures.latency(0.5), note)


def _cost(period: Period) -> Trend:
    series = period.series(_("Model cost"), lambda figures: figures.cost / 1e6)
    tokens = period.total.tokens
    # Without labels, nothing is drawn.
    chart = Chart("bar", series.name, period.labels if tokens else [], [series], "{:,.2f}".format)
    note = _("%(count)s tokens") % {"count": period.compact(tokens)}
    return period.trend(
        chart, lambda figures: figures.cost / 1e6, note if tokens else _("No model was called")
    )


def _refunded(period: Period) -> Trend:
    """Read from the ledger itself, since a payout can still fail days later."""
    currency, paid = period.shop.currency, _paid_between(period.edges)
    parts = paid.pop(currency, [0] * len(period.parts))
    # Only the heights of the bars are floats.
    series = Series(_("Refunds paid"), [float(money.to_decimal(n, currency)) for n in parts])
    others = [money.display(sum(amounts), code, period.locale) for code, amounts in paid.items()]
    return Trend(
        Chart("bar", series.name, period.labels, [series], period.compact),
        figure=money.display(sum(parts), currency, period.locale),
        note=" ".join(f"+ {amount}" for amount in others),
    )


def _paid_between(edges: list[datetime]) -> dict[str, list[int]]:
    """For each currency, what was paid from each moment to the next."""
    ends = edges[1:]
    part = Case(*(When(status_since__lt=end, then=n) for n, end in enumerate(ends)))
    paid = Refund.objects.filter(
        status=RefundStatus.PAID, status_since__gte=edges[0], status_since__lt=edges[-1]
    )
    amounts: dict[str, list[int]] = {}
    for row in paid.values("currency", part=part).annotate(total=Sum("amount")):
        amounts.setdefault(row["currency"], [0] * len(ends))[row["part"]] = row["total"]
    return amounts


def _ranked(counts: Counter[str], names: Mapping[str, Any], but: str = "") -> list[dict[str, Any]]:
    top = [(key, count) for key, count in counts.most_common() if key != but][:RANKED]
    return [
        {"name": names.get(key, key), "count": count, "width": 100 * count // top[0][1]}
        for key, count in top
    ]
