"""The ledger's download."""

from datetime import date
from typing import Any

from django import forms
from django.http import StreamingHttpResponse
from django.utils.translation import gettext_lazy as _

from tools import audit
from tools.ledger_export import ledger_csv
from tools.models import Actor, Shop

EARLIEST, LATEST = date(2000, 1, 1), date(2999, 12, 31)


def _day_field(label: Any) -> forms.DateField:
    attrs = {"type": "date", "min": EARLIEST.isoformat(), "max": LATEST.isoformat()}
    return forms.DateField(label=label, required=False, widget=forms.DateInput(attrs))


class PeriodForm(forms.Form):
    first_day = _day_field(_("First day"))
    last_day = _day_field(_("Last day"))

    def clean(self) -> dict[str, Any]:
        first = self.cleaned_data.get("first_day") or EARLIEST
        last = self.cleaned_data.get("last_day") or LATEST
        if self.errors or not EARLIEST <= first <= last <= LATEST:
            raise forms.ValidationError(_("Give two dates such as 2026-03-01, the earlier first."))
        return {"first_day": first, "last_day": last}


def export_ledger(*, first_day: date, last_day: date, actor: Actor) -> StreamingHttpResponse:
    shop = Shop.live()
    audit.record(shop, "ledger_exported", actor=actor, period=f"{first_day} – {last_day}")
    return StreamingHttpResponse(
        ledger_csv(first_day=first_day, last_day=last_day),
        content_type="text/csv; charset=utf-8",
        headers={
            "Content-Disposition": f'attachment; filename="refunds-{shop.day_of(shop.now())}.csv"'
        },
    )
