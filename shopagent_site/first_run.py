"""The set-up page, which makes the first administrator. Its link is printed by `serve`."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.signing import BadSignature, TimestampSigner
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from unfold import widgets

from shopagent_site.pages import notice, plain_page
from tools.admin.shop import currencies, time_zones
from tools.models import Actor, ActorKind, Shop
from tools.shops import lock_shop, update_shop

LINK_LIFETIME = timedelta(hours=24)
SHOP_FIELDS = ("name", "currency", "time_zone", "return_address")


def has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_link(site_url: str) -> str:
    return f"{site_url}{reverse('setup')}?token={_signer().sign('setup')}"


def _signer() -> TimestampSigner:
    return TimestampSigner(salt="shopagent.setup", sep=".")


class SetupForm(UserCreationForm):
    name = forms.CharField(
        label=_("Shop name"),
        max_length=100,
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    currency = forms.ChoiceField(
        label=_("Currency"), choices=currencies, widget=widgets.UnfoldAdminSelectWidget
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        help_text=_("Return windows are counted in this zone's calendar days."),
        choices=time_zones,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    return_address = forms.CharField(
        label=_("Return address"),
        help_text=_("Buyers are told to send goods here. You can add it later."),
        max_length=500,
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("username", "password1", "password2"):
            self.fields[name].widget.attrs["class"] = " ".join(widgets.INPUT_CLASSES)
            self.fields[name].help_text = ""
        self.fields["password1"].help_text = _("At least 8 characters, and hard to guess.")


@never_cache
def setup(request: HttpRequest) -> HttpResponse:
    if has_administrator():
        return _already_set_up(request)
    try:
        _signer().unsign(request.GET.get("token", ""), max_age=LINK_LIFETIME)
    except BadSignature:
        text = _("It is incomplete or has expired. Restart ShopAgent to get a new one.")
        return notice(request, 403, _("This link does not work"), text)

    shop = Shop.live()
    form = SetupForm(
        request.POST if request.method == "POST" else None,
        initial={name: getattr(shop, name) for name in SHOP_FIELDS},
    )
    if not form.is_valid():
        return plain_page(request, "site/setup.html", title=_("Set up your shop"), form=form)

    user = form.save(commit=False)
    user.is_staff = user.is_superuser = True
    with transaction.atomic():
        # Of two forms sent together, only the first makes an account.
        lock_shop(shop)
        if has_administrator():
            return _already_set_up(request)
        user.save()
        details = {name: form.cleaned_data[name] for name in SHOP_FIELDS}
        update_shop(shop=shop, actor=Actor(ActorKind.STAFF, user.username), **details)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("admin:index")


def _already_set_up(request: HttpRequest) -> HttpResponse:
    text = _("An administrator exists, so this link no longer works.")
    return notice(request, 404, _("Already set up"), text)
