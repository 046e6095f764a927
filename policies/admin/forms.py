from datetime import datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from policies.errors import PolicyError
from policies.publishing import MAX_NAME_LENGTH, document_name
from policies.ranking.thesaurus import split_phrases
from policies.readers import READERS, read_policy
from policies.rules import MAX_WINDOW_DAYS, Rules


def _days_field(**options: Any) -> forms.Field:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(min_value=0, max_value=MAX_WINDOW_DAYS, widget=widget, **options)


def _amount_field(**options: Any) -> forms.Field:
    widget = widgets.UnfoldAdminDecimalFieldWidget
    return forms.DecimalField(
        min_value=0, max_digits=12, decimal_places=3, required=False, widget=widget, **options
    )


class SkuListField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = widgets.UnfoldAdminTextareaWidget({"rows": 3})
        super().__init__(required=False, max_length=20_000, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(split_phrases(super().clean(value))))


class RulesForm(forms.Form):
    return_days = _days_field(
        label=_("Days to return for a change of mind"),
        help_text=_("Calendar days in the shop's time zone, starting the day after delivery."),
    )
    quality_days = _days_field(
        label=_("Days to return faulty or wrong goods"),
        help_text=_("Calendar days in the shop's time zone, starting the day after delivery."),
    )
    excluded_skus = SkuListField(
        label=_("Never returnable for a change of mind"),
        help_text=_("One SKU on each line. * stands for any characters, as in FOOD-*."),
    )
    excluded_if_agreed_skus = SkuListField(
        label=_("Not returnable if the buyer agreed at purchase"),
        help_text=_("One SKU on each line. * stands for any characters, as in FOOD-*."),
    )
    refund_shipping = forms.ChoiceField(
        label=_("The shipping fee is refunded"),
        choices=[
            ("whole_order", _("When the whole order is returned")),
            ("seller_fault", _("When the whole order is returned through the shop's fault")),
            ("never", _("Never")),
        ],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    postage_payer = forms.ChoiceField(
        label=_("Return postage for a change of mind is paid by"),
        choices=[("buyer", _("The buyer")), ("shop", _("The shop"))],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    postage_deduction = _amount_field(
        label=_("Postage taken off the refund"),
        help_text=_(
            "In the shop's currency, for shops that send a prepaid label. "
            "Leave it at 0 if buyers pay the carrier themselves."
        ),
    )
    keep_below = _amount_field(
        label=_("Goods need not come back below"),
        help_text=_("In the shop's currency. Leave it empty to have all goods sent back."),
    )

    def clean_postage_deduction(self) -> Decimal:
        deduction = self.cleaned_data["postage_deduction"] or Decimal(0)
        if deduction and self.cleaned_data.get("postage_payer") == "shop":
            raise forms.ValidationError(_("The shop pays the postage, so this must be 0."))
        return deduction

    def changes(self) -> dict[str, Any]:
        return {"rules": Rules(**self.cleaned_data)}


class DocumentForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("Buyers see it in citations, such as returns.md."),
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    markdown = forms.CharField(
        label=_("Text"),
        help_text=_("Start each heading with ##. One subject under each heading is found best."),
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 24}),
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, *, texts: dict[str, str], name: str) -> None:
        self._texts = texts
        initial = {"name": name, "markdown": texts.get(name), "seen": self._digest(name)}
        super().__init__(data, initial=initial)
        self.fields["name"].disabled = name in texts

    def clean_name(self) -> str:
        try:
            return document_name(self.cleaned_data["name"])
        except PolicyError as error:
            raise forms.ValidationError(str(error)) from None

    def changes(self) -> dict[str, Any]:
        name = self.cleaned_data["name"]
        if self.cleaned_data["seen"] != self._digest(name):
            raise PolicyError(
                _(
                    "%(name)s already holds another text, perhaps a colleague's edit. "
                    "Copy yours, then open that document again."
                )
                % {"name": name}
            )
        return {"documents": {name: self.cleaned_data["markdown"]}}

    def _digest(self, name: str) -> str:
        return sha256(self._texts[name].encode()).hexdigest() if name in self._texts else ""


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        allow_empty_file=True,
        help_text=_(
            "Markdown, text, HTML, DOCX or PDF. It replaces the document of the same name. "
            "You will see its passages before anything is published."
        ),
        widget=forms.FileInput({"accept": ",".join(READERS), "class": "policy-file"}),
    )

    def changes(self) -> dict[str, Any]:
        file = self.cleaned_data["file"]
        return {"documents": {file.name: read_policy(file.name, file)}}


class PublishForm(forms.Form):
    revision = forms.UUIDField(widget=forms.HiddenInput)
    effective_at = forms.DateTimeField(
        label=_("In force from"),
        required=False,
        widget=forms.DateTimeInput(
            {"type": "datetime-local", "class": " ".join(widgets.INPUT_CLASSES)}
        ),
    )
    note = forms.CharField(
        label=_("What changed, for the history"),
        required=False,
        max_length=200,
        widget=widgets.UnfoldAdminTextInputWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["effective_at"].help_text = _(
            "Leave it empty to publish now. The time zone is %(zone)s."
        ) % {"zone": timezone.get_current_timezone_name()}

    def clean_effective_at(self) -> datetime | None:
        moment = self.cleaned_data["effective_at"]
        if moment and moment < timezone.now():
            raise forms.ValidationError(
                _("That time has passed. Orders already placed keep the policy that they had.")
            )
        return moment
