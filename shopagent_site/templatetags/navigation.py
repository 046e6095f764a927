"""Headings that name a page as the sidebar does, where Unfold would name its app and table."""

from typing import Any

from django import template
from django.apps import apps
from django.urls import reverse
from django.utils.text import capfirst

from shopagent_site.navigation import GROUPS

register = template.Library()


@register.filter
def as_in_sidebar(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(parts) < 2:
        return parts
    _app, listing, *rest = parts
    for group, entries in GROUPS:
        for entry in entries:
            page = f"admin:{apps.get_model(entry.model)._meta.label_lower.replace('.', '_')}"
            if reverse(f"{page}_changelist") == listing.get("link"):
                title = entry.title or capfirst(listing["title"])
                return [{"title": group}, listing | {"title": title}, *rest]
    return parts
