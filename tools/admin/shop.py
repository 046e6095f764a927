from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from django import forms
from django.contrib import admin, messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tools import money
from tools.admin.desk import DeskAdmin
from tools.admin.operations import amount_field, staff
from tools.errors import InvalidInput
from tools.locales import active_locale
from tools.models import Mode, Shop
from tools.shops import LIMITS, set_mode, update_shop

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

CHANGE = "tools.change_shop"
MOST_DAYS_KEPT = 3650
MODES = {
    Mode.READ_ONLY: _("The agent only answers. A request to change anything becomes a ticket."),
    Mode.REVIEW: _("Buyers can ask for refunds, and staff decide every one."),
    Mode.AUTO: _("Refunds within the rules and the limits are granted. Staff decide the rest."),
}


def may_switch(request: HttpRequest, mode: str) -> bool:
    """More people may pull the emergency stop than may release it."""
    may = request.user.has_perm
    return may(CHANGE) or (mode == Mode.READ_ONLY and may("tools.stop_shop"))


def currencies() -> list[tuple[str, str]]:
    territories = get_global("territory_currencies")
    in_use = {code for territory in territories for code in get_territory_currencies(territory)}
    locale = active_locale()
    return [(code, f"{code} · {get_currency_name(code, locale=locale)}") for code in sorted(in_use)]


def time_zones() -> list[tuple[str, str]]:
    return [(zone, zone) for zone in sorted(available_timezones() - {"localtime", "Factory"})]


def time_field(label: "StrOrPromise") -> forms.TimeField:
    return forms.TimeField(label=label, widget=forms.TimeInput({"type": "time"}, format="%H:%M"))


def days_field(label: "StrOrPromise") -> forms.IntegerField:
    widget = forms.TextInput({"inputmode": "numeric"})
    return forms.IntegerField(label=label, min_value=0, max_value=MOST_DAYS_KEPT, widget=widget)


class SettingsForm(forms.Form):
    mode = forms.ChoiceField(choices=Mode.choices, widget=forms.RadioSelect)
    order_limit = amount_field(_("Per order"))
    buyer_daily_limit = amount_field(_("Per buyer and day"))
    daily_limit = amount_field(_("Whole shop, per day"))
    name = forms.CharField(label=_("Shop name"), max_length=100, required=False)
    currency = forms.ChoiceField(label=_("Currency"), choices=currencies)
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        help_text=_("Return windows are counted in this zone's calendar days."),
        choices=time_zones,
    )
    return_address = forms.CharField(
        label=_("Return address"),
        help_text=_("Buyers are told to send goods here."),
        max_length=500,
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
    )
    opening_days = forms.TypedMultipleChoiceField(
        label=_("Days"),
        help_text=_(
            "Outside these hours, a buyer who asks for a person is told when you are back."
        ),
        choices=list(WEEKDAYS.items()),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "inline-row"}),
    )
    opens_at = time_field(_("Opens at"))
    closes_at = time_field(_("Closes at"))
    trace_days = days_field(_("Traces"))
    transcript_days = days_field(_("Transcripts"))
    photo_days = days_field(_("Photos"))
    log_days = days_field(_("Delivery logs"))

    def __init__(self, data: Any, *, shop: Shop) -> None:
        initial = {name: getattr(shop, name) for name in self.base_fields}
        initial |= {name: money.to_decimal(initial[name], shop.currency) for name in LIMITS}
        super().__init__(data, initial=initial, label_suffix="")
        # Only what was edited is saved, so an old page cannot undo a switch to read-only.
        for field in self.fields.values():
            field.show_hidden_initial = True


@admin.register(Shop)
class ShopAdmin(DeskAdmin):
    """There is one shop, so its settings stand in place of a list."""

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.settings_view, "changelist"),
            self.route("mode/", require_POST(self.mode_view), "mode"),
        ]

    def mode_view(self, request: HttpRequest) -> HttpResponse:
        mode = request.POST.get("mode", "")
        if mode not in Mode.values:
            raise BadRequest
        if not may_switch(request, mode):
            raise PermissionDenied
        set_mode(shop=Shop.live(), mode=mode, actor=staff(request))
        messages.success(request, f"{Mode(mode).label}: {MODES[Mode(mode)]}")
        return redirect("admin:index")

    def settings_view(self, request: HttpRequest) -> HttpResponse:
        shop, posted = Shop.live(), request.method == "POST"
        if posted and not request.user.has_perm(CHANGE):
            raise PermissionDenied
        form = SettingsForm(request.POST if posted else None, shop=shop)
        if form.is_valid():
            edited = {name: form.cleaned_data[name] for name in form.changed_data}
            try:
                update_shop(shop=shop, actor=staff(request), **edited)
            except InvalidInput as error:
                form.add_error(None, str(error))
            else:
                messages.success(request, _("The settings are saved, and apply at once."))
                return redirect(self.url_name("changelist"))
        modes = zip(form["mode"], MODES.values(), strict=True)
        return self.render(
            request,
            "page",
            title=_("Shop settings"),
            form=form,
            shop=shop,
            modes=list(modes),
            mode_seen=request.POST.get(form["mode"].html_initial_name, shop.mode),
        )
