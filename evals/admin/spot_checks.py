from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from conversations.models import Message
from evals import spot_checks
from evals.models import Judgement, SpotCheck
from tools.admin.desk import DeskAdmin
from tools.admin.operations import staff
from tools.admin.paging import Tab
from tools.admin.views import require
from tools.errors import ShopError
from tools.models import Shop

TALLIED_DAYS = 30


@admin.register(SpotCheck)
class SpotCheckAdmin(DeskAdmin):
    tabs = [
        Tab(
            "open",
            _("To check"),
            ["pk"],
            _("The sample is done. A new one is drawn each day."),
            Q(judgement=""),
            is_queue=True,
        ),
        Tab(
            "wrong",
            _("Wrong"),
            ["-pk"],
            _("No turn has been marked wrong."),
            ~Q(judgement__in=["", Judgement.RIGHT]),
        ),
        Tab("all", _("All"), ["-pk"], _("No turn has been drawn yet.")),
    ]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.list_route(),
            self.route("draw/", require_POST(self.draw_view), "draw"),
            self.route("<object_id>/judge/", require_POST(self.judge_view), "judge"),
        ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The page shows what buyers wrote."""
        may_read = request.user.has_perm("conversations.view_session")
        return may_read and super().has_view_permission(request, obj)

    def list_rows(self, request: HttpRequest) -> QuerySet[SpotCheck]:
        said = Prefetch("turn__messages", Message.objects.order_by("pk"))
        return SpotCheck.objects.select_related("turn").prefetch_related(said)

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        counts = spot_checks.tally(since=timezone.localdate() - timedelta(days=TALLIED_DAYS))
        return {
            "judgements": [(each, counts.get(each, 0)) for each in Judgement],
            "judged": sum(counts.values()),
        }

    def draw_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "evals.change_spotcheck")
        drawn = spot_checks.draw_sample(shop=Shop.live(), day=timezone.localdate())
        messages.info(request, _("Turns drawn from today: %(count)d.") % {"count": drawn})
        return redirect(self.url_name("changelist"))

    def judge_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "evals.change_spotcheck")
        check, judgement = self.subject(request, object_id), request.POST.get("judgement", "")
        try:
            spot_checks.judge(check=check, judgement=judgement, actor=staff(request))
        except ShopError as error:
            messages.error(request, str(error))
        back = redirect(self.url_name("changelist"))
        back["Location"] += f"?{request.GET.urlencode()}"
        return back
