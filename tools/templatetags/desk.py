"""The parts that staff pages are made of. `shopagent/desk.css` styles them."""

import json
from datetime import datetime
from typing import Any

from babel.dates import format_skeleton, format_timedelta
from django import template
from django.db.models import Model
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from tools import money
from tools.charts import Chart
from tools.labels import ACTIONS, TONES
from tools.locales import active_locale
from tools.masking import mask_text
from tools.models import AuditEntry, Order, OrderStatus

register = template.Library()

NOTHING = "—"


def _part(context: Context, name: str, **values: Any) -> str:
    assert context.template is not None
    part = context.template.engine.get_template(f"admin/desk/{name}.html")
    return part.render(context.new(values))


@register.simple_block_tag(takes_context=True)
def card(context: Context, content: str, title: str = "", aside: str = "", tone: str = "") -> str:
    return _part(context, "card", content=content, title=title, aside=aside, tone=tone)


@register.simple_block_tag
def fact(content: str, label: str) -> str:
    """One row of a `<dl class="facts">`. It is left out if it has nothing to say."""
    if not content.strip():
        return ""
    return format_html("<div><dt>{}</dt><dd>{}</dd></div>", label, content)


@register.simple_block_tag(takes_context=True)
def event(context: Context, content: str, title: str, aside: str = "", tone: str = "") -> str:
    """One entry of an `<ol class="timeline">`."""
    return _part(context, "event", content=content, title=title, aside=aside, tone=tone)


@register.simple_block_tag(takes_context=True)
def bubble(context: Context, content: str, role: str, speaker: str, at: datetime) -> str:
    """One message of a `<div class="chat">`."""
    return _part(context, "bubble", content=content, role=role, speaker=speaker, at=at)


@register.simple_tag(takes_context=True, name="chart")
def chart_tag(context: Context, chart: Chart) -> str:
    return _part(context, "chart", chart=chart) if chart.labels else ""


@register.simple_tag
def badge(text: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.simple_tag
def status(record: Model, field: str = "status") -> str:
    value = getattr(record, field)
    # An order that is "paid" has yet to ship, unlike a refund, which is then finished.
    unshipped = isinstance(record, Order) and value == OrderStatus.PAID
    label = getattr(record, f"get_{field}_display")()
    return badge(label, "info" if unshipped else tone(value)) if value else ""


@register.filter
def tone(value: str) -> str:
    return TONES.get(value, "")


@register.simple_tag(takes_context=True)
def link(context: Context, record: Model, text: str = "") -> str:
    """A link to a record's page, for those who may open it."""
    app, model = record._meta.app_label, record._meta.model_name
    if not context["request"].user.has_perm(f"{app}.view_{model}"):
        return format_html("{}", text or record)
    url = reverse(f"admin:{app}_{model}_change", args=[record.pk])
    return format_html('<a href="{}">{}</a>', url, text or record)


@register.simple_tag(takes_context=True)
def private(context: Context, text: str, *keep: str) -> str:
    """A buyer's text, masked unless the page was revealed. `keep` spares order numbers."""
    if context.get("revealed"):
        return text
    return mask_text(text, keep=[*keep, *(context.get("keep") or ())])


@register.simple_tag(takes_context=True)
def withheld(context: Context, detail: str) -> str:
    """A name, an address or the like, which shows only on a revealed page."""
    return detail if context.get("revealed") or not detail else "••••••"


@register.simple_tag(takes_context=True)
def buyer(context: Context, buyer_id: str) -> str:
    """Some shops use an e-mail address or a phone number as the id, so it is masked too."""
    shown = private(context, buyer_id)
    if shown != buyer_id or not buyer_id or not context["perms"]["tools"]["view_order"]:
        return format_html("{}", shown or _("Guest"))
    url = reverse("admin:tools_order_changelist")
    return format_html('<a class="plain" href="{}?{}">{}</a>', url, urlencode({"q": shown}), shown)


@register.simple_tag(takes_context=True)
def panels(context: Context, record: Model) -> str:
    return format_html_join("", "{}", ((draw(context, record),) for draw in context["panels"]))


@register.filter(name="money")
def money_filter(minor: int, currency: str) -> str:
    return money.display(minor, currency, active_locale())


@register.filter
def when(moment: datetime | str | None) -> str:
    if not moment:
        return NOTHING
    local = timezone.localtime(
        datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    )
    skeleton = "MMMd" if local.year == timezone.localdate().year else "yMMMd"
    day = format_skeleton(skeleton, local, tzinfo=local.tzinfo, locale=active_locale())
    exact = local.isoformat(" ", "seconds")
    return format_html('<time title="{}">{} {}</time>', exact, day, f"{local:%H:%M}")


@register.filter
def waited(since: datetime) -> str:
    waiting = timezone.now() - since
    text = format_timedelta(waiting, granularity="minute", threshold=1, locale=active_locale())
    return format_html('<span class="{}">{}</span>', "overdue" if waiting.days > 0 else "", text)


@register.filter
def action(entry: AuditEntry) -> str:
    return str(ACTIONS.get(entry.action, entry.action))


@register.filter
def cause(stored: str) -> str:
    """A payout's cause is stored in English, with any detail after a colon."""
    what, colon, detail = stored.partition(": ")
    return _(what) + colon + detail if what else stored


@register.filter
def pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
