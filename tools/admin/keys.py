from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tools import keys
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation, staff
from tools.admin.paging import Tab
from tools.admin.views import bound, require
from tools.models import ApiKey, Scope

REVOKE = Operation(
    "revoke",
    _("Revoke"),
    keys.revoke_api_key,
    "tools.change_apikey",
    lambda key: not key.revoked,
    done=_("Revoked."),
    explanation=_("Whatever uses this key stops working at once. This cannot be undone."),
    tone="danger",
)


class KeyForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        help_text=_("The system that will use it. The audit trail shows this name."),
        max_length=keys.MAX_NAME_LENGTH,
    )
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"), choices=Scope.choices, widget=forms.CheckboxSelectMultiple
    )


@admin.register(ApiKey)
class ApiKeyAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["revoked", "-created"], empty=_("There is no API key yet."))]
    operations = [REVOKE]
    subject_argument = "key"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.list_route(),
            self.route("new/", self.create_view, "create"),
            self.route("<slug:object_id>/do/<name>/", require_POST(self.operate_view), "operate"),
        ]

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        return {"revoke": REVOKE.control(), "scopes": Scope.choices}

    def subject(self, request: HttpRequest, object_id: str) -> ApiKey:
        # The primary key holds the secret's hash, which has no place in an address.
        return get_object_or_404(ApiKey, prefix=object_id)

    def after_operation(self, subject: ApiKey) -> HttpResponse:
        return redirect(self.url_name("changelist"))

    def create_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "tools.add_apikey")
        form = bound(KeyForm, request)
        secret = None
        if form.is_valid():
            # No redirect follows: to outlive one, the secret would have to be stored.
            _key, secret = keys.create_api_key(actor=staff(request), **form.cleaned_data)
        return self.render(request, "new", title=_("New API key"), form=form, secret=secret)
