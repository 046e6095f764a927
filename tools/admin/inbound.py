from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from tools.admin.lists import ListAdmin
from tools.admin.paging import Tab
from tools.models import InboundDelivery, InboundStatus


@admin.register(InboundDelivery)
class InboundDeliveryAdmin(ListAdmin):
    tabs = [
        Tab(
            "all",
            _("All"),
            ["-received_at"],
            empty=_("Shopify and WooCommerce have sent nothing lately."),
        ),
        Tab(
            "refused",
            _("Refused"),
            ["-received_at"],
            empty=_("No webhook was refused."),
            where=Q(status=InboundStatus.FAILED),
            is_queue=True,
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [self.list_route()]
