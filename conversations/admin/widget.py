"""The widget's page: its snippet, its look, who may embed it, and the secret for buyers' tokens."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from conversations.models import WidgetSettings
from conversations.widget import origin_of, stored_settings, update_widget
from tools import audit
from tools.admin.desk import DeskAdmin
from tools.admin.operations import staff
from tools.errors import InvalidInput
from tools.models import Shop


class WidgetForm(forms.Form):
    color = forms.RegexField(r"^#[0-9a-fA-F]{6}\Z", label=_("Colour"), widget=forms.ColorInput)
    greeting_en = forms.CharField(
        label=_("Greeting in English"),
        max_length=300,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    greeting_zh = forms.CharField(
        label=_("Greeting in Chinese"),
        help_text=_("Leave a greeting empty for the standard welcome."),
        max_length=300,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    origins = forms.CharField(
        label=_("Sites that may use the widget"),
        help_text=_("One on each line, with and without www. If you list none, any site may."),
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "https://shop.example"}),
    )

    def __init__(self, data: Any, *, widget: WidgetSettings) -> None:
        initial = {name: getattr(widget, name) for name in self.base_fields}
        initial["origins"] = "\n".join(widget.origins)
        super().__init__(data, initial=initial, label_suffix="")

    def clean_origins(self) -> list[str]:
        addresses = self.cleaned_data["origins"].replace(",", " ").replace("，", " ").split()
        try:
            return list(dict.fromkeys(map(origin_of, addresses)))
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from error


@admin.register(WidgetSettings)
class WidgetAdmin(DeskAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.settings_view, "changelist"),
            self.route("secret/", require_POST(self.secret_view), "secret"),
        ]

    def settings_view(self, request: HttpRequest) -> HttpResponse:
        posted = request.method == "POST"
        if posted and not request.user.has_perm("conversations.change_widgetsettings"):
            raise PermissionDenied
        form = WidgetForm(request.POST if posted else None, widget=stored_settings())
        if not form.is_valid():
            return self._show(request, form)
        update_widget(actor=staff(request), **form.cleaned_data)
        messages.success(request, _("Saved. Your shop's pages will show it within a minute."))
        return redirect(self.url_name("changelist"))

    def secret_view(self, request: HttpRequest) -> HttpResponse:
        # Whoever has the secret can sign in as any buyer, so no role can be given it.
        if not request.user.is_superuser:
            raise PermissionDenied
        audit.record(Shop.live(), "secret_shown", actor=staff(request))
        form = WidgetForm(None, widget=stored_settings())
        return self._show(request, form, secret=settings.SHOPAGENT_BUYER_SECRET)

    def _show(self, request: HttpRequest, form: WidgetForm, secret: str = "") -> HttpResponse:
        site = settings.SHOPAGENT_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        script = site + static("shopagent/widget.js")
        return self.render(
            request,
            "page",
            title=_("Chat widget"),
            form=form,
            secret=secret,
            snippet=f'<script src="{script}" data-token="" async></script>',
        )
