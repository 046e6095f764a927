from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from tools.api.access import ScopedView
from tools.models import Scope


class MetricsView(ScopedView):
    scopes = (Scope.METRICS,)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A scraper may accept only text. A refusal is still ordinary JSON."""
        return super().perform_content_negotiation(request, force=True)

    def get(self, request: Request) -> HttpResponse:
        from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

        from shopagent_site.monitoring.metrics import ShopCollector

        return HttpResponse(
            generate_latest(ShopCollector()),
            content_type=CONTENT_TYPE_PLAIN_0_0_4,
            headers={"Cache-Control": "no-store"},
        )
