"""The card on a session's page that turns it into a task."""

from typing import Any

from django.template import Context
from django.template.loader import render_to_string

from conversations.models import Session
from tools.admin.panels import panel


@panel
def make_a_task(context: Context, record: Any) -> str:
    request = context["request"]
    if not isinstance(record, Session) or not request.user.has_perm("evals.add_task"):
        return ""
    return render_to_string("admin/evals/parts/session_card.html", {"session": record}, request)
