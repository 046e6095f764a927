"""The admin's home page. Each part is shown only to those whose job it is."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from shopagent_site.dashboard.checklist import checklist
from shopagent_site.dashboard.queues import queues
from shopagent_site.dashboard.trends import PERIODS, USUAL_PERIOD, trends
from shopagent_site.models import Incident, IncidentKind
from shopagent_site.monitoring.status import current_status
from tools.admin.paging import whole_number
from tools.admin.shop import CHANGE, MODES, may_switch
from tools.models import Mode, Shop


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    shop, asked = Shop.live(), whole_number(request.GET.get("days", ""))
    days = asked if asked in PERIODS else USUAL_PERIOD
    status = current_status()
    return context | {
        "title": _("Home"),
        "shop": shop,
        "modes": [(mode, MODES[mode], may_switch(request, mode)) for mode in Mode],
        "mode_meaning": MODES[Mode(shop.mode)],
        "checklist": checklist() if request.user.has_perm(CHANGE) else [],
        "status": status,
        "incidents": _outside_the_queues(request, status.incidents),
        "queues": queues(request),
        "periods": PERIODS,
        "days": days,
        **trends(request, shop, days),
    }


def _outside_the_queues(request: HttpRequest, incidents: list[Incident]) -> list[Incident]:
    """The other kinds are rows of some queue, and show in its tile."""
    kinds = [IncidentKind.STORAGE_LOW, IncidentKind.TASK_SET_ASIDE]
    if request.user.has_perm("conversations.view_tokencount"):
        kinds += [IncidentKind.MODEL_FAILING, IncidentKind.BUDGET_SPENT]
    return [incident for incident in incidents if incident.kind in kinds]
