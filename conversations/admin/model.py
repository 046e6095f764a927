"""The model's page: how it is set up, what it has used today, and a button to try it."""

from datetime import timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from conversations import budgets
from conversations.engines.llm.diagnosis import advice_for, check_model
from conversations.models import StopReason, TokenCount, Trace, Turn
from tools.models import Shop


@admin.register(TokenCount)
class ModelPageAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        page = self.admin_site.admin_view(self.page)
        return [path("", page, name="conversations_tokencount_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def page(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        shop = Shop.live()
        context = {
            **self.admin_site.each_context(request),
            "title": _("Model"),
            "model_name": settings.AGENT_MODEL,
            # Without any password that the address holds.
            "host": urlsplit(settings.AGENT_BASE_URL).netloc.rpartition("@")[2],
            "parameters": settings.AGENT_PARAMETERS,
            "timeout": settings.AGENT_TIMEOUT,
            "today": _today(shop),
            "failure": _latest_failure(shop),
            "findings": check_model() if request.method == "POST" else [],
        }
        return TemplateResponse(request, "admin/conversations/model.html", context)


def _today(shop: Shop) -> dict[str, Any]:
    turns = Turn.objects.filter(received_at__gte=shop.start_of(shop.day_of(shop.now())))
    figures = turns.aggregate(
        micros=Sum("cost", default=0),
        answered=Count("pk", filter=Q(engine="llm")),
        failed=Count("pk", filter=Q(stop_reason=StopReason.MODEL_ERROR)),
    )
    priced = settings.AGENT_PRICE_INPUT or settings.AGENT_PRICE_OUTPUT
    return figures | {
        "tokens": budgets.tokens_today(shop),
        "budget": settings.AGENT_DAILY_TOKENS,
        "sender_budget": budgets.sender_budget(),
        "cost": Decimal(figures["micros"]).scaleb(-6) if priced else None,
    }


def _latest_failure(shop: Shop) -> dict[str, Any] | None:
    failed = Turn.objects.filter(
        received_at__gte=shop.now() - timedelta(days=1), stop_reason=StopReason.MODEL_ERROR
    )
    turn = failed.order_by("-received_at").first()
    trace = turn and Trace.objects.filter(turn=turn).first()
    for step in reversed(trace.steps if trace else []):
        if turn and (advice := advice_for(step.get("kind", ""))):
            return {"at": turn.received_at, "advice": advice, "message": step["message"]}
    return None
