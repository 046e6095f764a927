"""What needs a person now. Each tile is a tab of some list, so the two always agree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from tools.admin.lists import ListAdmin
from tools.admin.paging import MAX_COUNT, queue_size
from tools.admin.refund_operations import DECIDE, PAY, RECEIVE
from tools.models import Discrepancy, OrderChange, Refund, Ticket

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Queue:
    title: "StrOrPromise"
    icon: str
    model: type[Model]
    tab: str
    permission: str
    tone: str = "warn"


QUEUES = [
    Queue(_("Buyers waiting"), "support_agent", Ticket, "open", "tools.change_ticket"),
    Queue(_("Refunds to review"), "gavel", Refund, "review", DECIDE),
    Queue(
        _("Changes to apply"),
        "edit_location_alt",
        OrderChange,
        "requested",
        "tools.change_orderchange",
    ),
    Queue(_("Returns to receive"), "package_2", Refund, "return", RECEIVE, "info"),
    Queue(_("Refunds to pay"), "payments", Refund, "pay", PAY),
    Queue(_("Payouts in doubt"), "error", Refund, "trouble", PAY, "bad"),
    Queue(_("Discrepancies"), "balance", Discrepancy, "open", PAY, "bad"),
]


def queues(request: HttpRequest) -> list[dict[str, Any]]:
    return [_tile(request, queue) for queue in QUEUES if request.user.has_perm(queue.permission)]


def _tile(request: HttpRequest, queue: Queue) -> dict[str, Any]:
    pages = admin.site.get_model_admin(queue.model)
    assert isinstance(pages, ListAdmin)
    tab = next(tab for tab in pages.tabs if tab.name == queue.tab)
    rows = pages.get_queryset(request).filter(tab.where)
    size = queue_size(rows)
    since = "status_since" if queue.model is Refund else "created_at"
    return {
        "queue": queue,
        "size": size,
        "has_more": size == MAX_COUNT,
        "oldest": rows.order_by(since).values_list(since, flat=True).first(),
        "link": f"{reverse(pages.url_name('changelist'))}?tab={tab.name}",
    }
