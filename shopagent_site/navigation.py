"""The admin's sidebar, grouped by job. To add a page, add its entry to GROUPS."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Entry:
    """A model's list, shown to those who may view it. Icons are Material Symbols' names."""

    model: str
    icon: str
    title: StrOrPromise | None = None


GROUPS: list[tuple[StrOrPromise, list[Entry]]] = [
    (
        _("Daily work"),
        [
            Entry("tools.Ticket", "support_agent", _("Inbox")),
            Entry("tools.Refund", "currency_exchange"),
            Entry("tools.OrderChange", "edit_location_alt"),
            Entry("tools.Discrepancy", "balance"),
            Entry("conversations.Session", "forum"),
        ],
    ),
    (
        _("Shop"),
        [
            Entry("tools.Order", "package_2"),
            Entry("conversations.Buyer", "badge"),
            Entry("tools.StockItem", "inventory_2"),
            Entry("policies.PolicyVersion", "policy", _("Policies")),
        ],
    ),
    (
        _("The agent"),
        [
            Entry("conversations.Turn", "timeline", _("Traces")),
            Entry("conversations.UnansweredQuestion", "help"),
            Entry("conversations.IntentExample", "school"),
            Entry("policies.SynonymGroup", "spellcheck"),
            Entry("conversations.ReplyWording", "chat"),
            Entry("conversations.TokenCount", "neurology", _("Model")),
        ],
    ),
    (
        _("Quality"),
        [
            Entry("conversations.Release", "rocket_launch"),
            Entry("evals.Run", "science"),
            Entry("evals.Suite", "folder_open"),
            Entry("evals.Task", "checklist"),
            Entry("evals.SpotCheck", "fact_check"),
        ],
    ),
    (
        _("Connections"),
        [
            Entry("conversations.WidgetSettings", "widgets"),
            Entry("tools.OrderImport", "upload_file"),
            Entry("tools.InboundDelivery", "sync_alt"),
            Entry("tools.OutboundEvent", "webhook"),
            Entry("tools.ApiKey", "key"),
        ],
    ),
    (
        _("Administration"),
        [
            Entry("tools.Shop", "storefront", _("Shop settings")),
            Entry("auth.User", "person", _("Staff")),
            Entry("auth.Group", "group", _("Roles")),
            Entry("tools.Erasure", "shield_person"),
            Entry("tools.AuditEntry", "history"),
        ],
    ),
]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    viewable = {
        model["model"]._meta.label: model
        for app in admin.site.get_app_list(request)
        for model in app["models"]
        if model["admin_url"]
    }
    placed = {entry.model for _title, entries in GROUPS for entry in entries}
    # So that a page which nobody has placed can still be reached.
    others = [Entry(model, "table_rows") for model in viewable if model not in placed]
    index = reverse("admin:index")
    home = {"title": _("Home"), "icon": "home", "link": index, "active": request.path == index}
    groups: list[dict[str, Any]] = [{"items": [home]}]
    for title, entries in [*GROUPS, (_("More"), others)]:
        items = [
            _item(request, entry, viewable[entry.model])
            for entry in entries
            if entry.model in viewable
        ]
        groups.append({"title": title, "items": items})
    return groups


def _item(request: HttpRequest, entry: Entry, model: dict[str, Any]) -> dict[str, Any]:
    pages = admin.site.get_model_admin(model["model"])
    return {
        "title": entry.title or model["name"],
        "icon": entry.icon,
        "link": model["admin_url"],
        "badge": pages.waiting(request) if hasattr(pages, "waiting") else None,
        "badge_variant": "warning",
    }
