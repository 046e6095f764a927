"""The page on which staff find a buyer, then export or erase them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template import Context
from django.template.loader import render_to_string
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from conversations.models import Buyer, Session
from shopagent_site.privacy.requests import erase_buyer, export_buyer, holdings, known_person
from tools.admin.audit import DETAILS
from tools.admin.desk import DeskAdmin
from tools.admin.operations import staff
from tools.admin.panels import panel
from tools.admin.views import require
from tools.errors import InvalidInput, ShopError
from tools.masking import mask_text
from tools.models import AuditEntry, Order
from tools.models.refunds import UNSETTLED
from tools.privacy.keeping_out import was_erased

EXPORT, ERASE = "tools.export_buyer", "tools.erase_buyer"
ACTIONS = ("buyer_exported", "buyer_erased")
LATEST = 20


class BuyerForm(forms.Form):
    buyer_id = forms.CharField(
        label=_("Buyer id"),
        help_text=_("For a guest, the e-mail address or the phone number that they left."),
        widget=forms.TextInput({"autocomplete": "off"}),
    )


def _may_handle(request: HttpRequest) -> bool:
    return request.user.has_perm(EXPORT) or request.user.has_perm(ERASE)


class PrivacyAdmin(DeskAdmin):
    """The id always travels in a POST, so that it reaches no proxy's log and no history."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _may_handle(request)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.find_view, "changelist"),
            self.route("export/", require_POST(self.export_view), "export"),
            self.route("erase/", require_POST(self.erase_view), "erase"),
        ]

    def find_view(self, request: HttpRequest, refusal: str = "") -> HttpResponse:
        form, found = BuyerForm(request.POST or None, label_suffix=""), None
        if form.is_valid():
            try:
                found = _found(form.cleaned_data["buyer_id"])
            except ShopError as error:
                form.add_error("buyer_id", str(error))
        latest = AuditEntry.objects.filter(action__in=ACTIONS).order_by("-pk")[:LATEST]
        return self.render(request, "page", form=form, found=found, refusal=refusal, latest=latest)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        require(request, EXPORT)
        try:
            document = export_buyer(buyer_id=request.POST.get("buyer_id", ""), actor=staff(request))
        except ShopError:
            return self.find_view(request)
        headers = {"Content-Disposition": 'attachment; filename="buyer.json"'}
        return HttpResponse(document, content_type="application/json", headers=headers)

    def erase_view(self, request: HttpRequest) -> HttpResponse:
        require(request, ERASE)
        buyer_id = request.POST.get("buyer_id", "")
        try:
            if request.POST.get("again", "").strip() != buyer_id:
                raise InvalidInput(_("The two ids differ, so nothing was erased."))
            erase_buyer(buyer_id=buyer_id, actor=staff(request))
        except ShopError as error:
            return self.find_view(request, refusal=str(error))
        messages.success(request, _("The buyer is erased."))
        return redirect(self.url_name("changelist"))


def _found(buyer_id: str) -> dict[str, Any]:
    person = known_person(buyer_id)
    return {
        "buyer_id": buyer_id,
        "counts": [(DETAILS[kind], count) for kind, count in holdings(person).items()],
        "open_refunds": person.refunds.filter(status__in=UNSETTLED).count(),
        "erased_before": was_erased(buyer_id),
    }


@panel
def privacy_link(context: Context, record: Any) -> str:
    """Its form holds the id, so where that is masked it waits for the page to be revealed."""
    request = context["request"]
    if not (isinstance(record, Buyer | Order | Session) and record.buyer_id):
        return ""
    is_shown = context.get("revealed") or mask_text(record.buyer_id) == record.buyer_id
    if not (is_shown and _may_handle(request)):
        return ""
    return render_to_string("admin/tools/erasure/link.html", {"buyer_id": record.buyer_id}, request)
