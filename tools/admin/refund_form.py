from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tools.admin.operations import amount_field
from tools.decisions import RefundRequest, WantedItem
from tools.locales import active_language
from tools.models import Order, ReasonCode
from tools.quotes import goods_left


class NewRefundForm(forms.Form):
    """What staff want refunded, with a quantity for each product that is left."""

    reason_code = forms.ChoiceField(label=_("Reason"), choices=ReasonCode.choices)
    amount = amount_field(
        _("Only a part of the price"),
        help_text=_("The buyer then keeps the goods. Otherwise leave empty."),
        required=False,
    )
    reason = forms.CharField(
        label=_("Note for the approver"),
        max_length=500,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(self, data: Any, *, order: Order) -> None:
        self.goods = {f"quantity:{holding.sku}": holding for holding in goods_left(order)}
        # The page opens on everything, and already priced.
        everything = {name: holding.quantity for name, holding in self.goods.items()}
        data = data or everything | {"reason_code": ReasonCode.CHANGED_MIND}
        super().__init__(data, label_suffix="")
        for name, holding in self.goods.items():
            self.fields[name] = forms.IntegerField(
                label=holding.title or _("The whole order"),
                min_value=0,
                max_value=holding.quantity,
                required=False,
            )

    def rows(self) -> list[tuple[Any, forms.BoundField]]:
        return [(holding, self[name]) for name, holding in self.goods.items()]

    def clean_amount(self) -> Any:
        amount = self.cleaned_data["amount"]
        if amount is not None and amount <= 0:
            raise forms.ValidationError(_("The amount must be above zero."))
        return amount

    def clean(self) -> None:
        if self.goods and not self.errors and not self._items():
            raise forms.ValidationError(_("Choose at least one item."))

    def request(self) -> RefundRequest:
        chosen = {name: self.cleaned_data[name] for name in self.base_fields}
        return RefundRequest(items=self._items(), language=active_language(), **chosen)

    def _items(self) -> list[WantedItem]:
        return [
            WantedItem(sku=holding.sku, quantity=quantity)
            for name, holding in self.goods.items()
            if (quantity := self.cleaned_data[name])
        ]
