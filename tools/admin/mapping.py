"""The form on which staff say which column is which, and what each status word means."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tools.connectors.spreadsheets.profiles import ALWAYS_REQUIRED, STATUS_FIELDS, Meaning, Profile
from tools.models import OrderImport
from tools.order_files import profile_for

GROUPS = [
    (
        _("The order"),
        {
            "order_id": _("Order number"),
            "total": _("Total paid"),
            "placed_at": _("Placed"),
            "status": _("Status"),
            "payment_status": _("Payment status"),
            "shipping_status": _("Shipping status"),
            "buyer_id": _("Buyer id"),
            "currency": _("Currency"),
            "refunded": _("Refunded so far"),
            "shipping_fee": _("Shipping fee"),
            "discount": _("Discount"),
            "tax": _("Tax"),
            "payment_reference": _("Payment reference"),
        },
    ),
    (
        _("Goods"),
        {
            "title": _("Product name"),
            "sku": _("SKU"),
            "quantity": _("Quantity"),
            "unit_price": _("Unit price"),
        },
    ),
    (
        _("Delivery details"),
        {
            "delivered_at": _("Delivery time"),
            "carrier": _("Carrier"),
            "tracking_number": _("Tracking number"),
            "name": _("Recipient"),
            "phone": _("Phone"),
            "address": _("Address"),
            "email": _("E-mail"),
        },
    ),
]
LABELS = {field: label for _title, labels in GROUPS for field, label in labels.items()}


class MappingForm(forms.Form):
    day_first = forms.NullBooleanField(
        label=_("A date such as 01/02/2027"),
        widget=forms.Select(
            choices=[
                ("", _("Tell from the file")),
                (True, _("The day is first")),
                (False, _("The month is first")),
            ]
        ),
    )

    def __init__(self, data: Any, *, upload: OrderImport) -> None:
        super().__init__(data, label_suffix="")
        self.base = profile_for(shop=upload.shop, header=upload.header)
        self.initial["day_first"] = self.base.day_first
        places = self.base.locate(upload.header)
        headers = [("", "—"), *((name, name) for name in upload.header if name)]
        for field, label in LABELS.items():
            self.fields[field] = forms.ChoiceField(
                label=label,
                choices=headers,
                required=field in ALWAYS_REQUIRED,
                initial=upload.header[places[field]] if field in places else "",
            )
        # Staff's earlier answers are shown too, so that a wrong one can be put right.
        words = dict.fromkeys(upload.summary.get("unknown_words", []), "") | self.base.taught
        self.words = {f"word{index}": word for index, word in enumerate(sorted(words))}
        for field, word in self.words.items():
            self.fields[field] = forms.ChoiceField(
                label=word,
                choices=[("", "—"), *Meaning.choices],
                required=False,
                initial=words[word],
            )

    def groups(self) -> list[tuple[Any, list[forms.BoundField]]]:
        groups: list[tuple[Any, Collection[str]]] = [
            (_("What the status words mean"), self.words),
            *GROUPS,
            (_("Dates"), ["day_first"]),
        ]
        return [(title, [self[name] for name in names]) for title, names in groups if names]

    def clean(self) -> None:
        if not any(map(self.cleaned_data.get, STATUS_FIELDS)):
            self.add_error("status", _("Choose at least one of the three status columns."))

    def profile(self) -> Profile:
        chosen = self.cleaned_data
        return self.base.remapped(
            columns={field: chosen[field] for field in LABELS},
            taught={
                word: Meaning(chosen[name]) for name, word in self.words.items() if chosen[name]
            },
            day_first=chosen["day_first"],
        )
