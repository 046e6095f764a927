from django import forms
from django.utils.translation import gettext_lazy as _

from conversations.rollouts import EVERYONE
from conversations.tool_labels import tool_label
from evals.admin.fields import Json
from tools.admin.operations import OperationForm
from tools.registry import TOOLS


class DraftForm(forms.Form):
    prompt = forms.CharField(
        label=_("Prompt"),
        max_length=50_000,
        widget=forms.Textarea({"rows": 28, "class": "code"}),
        help_text=_("The built-in engine uses no prompt."),
    )
    note = forms.CharField(label=_("What is new in it"), max_length=200, required=False)
    model = forms.CharField(
        label=_("Model"),
        max_length=200,
        required=False,
        help_text=_("A model at the configured endpoint. If empty, the built-in engine."),
    )
    parameters = Json(label=_("Parameters"), rows=6)
    tools = forms.MultipleChoiceField(
        label=_("Tools"),
        choices=lambda: [(name, f"{tool_label(name)} · {name}") for name in TOOLS],
        widget=forms.CheckboxSelectMultiple,
    )

    def clean_parameters(self) -> object:
        return self.cleaned_data["parameters"] or {}


class CanaryForm(OperationForm):
    percent = forms.IntegerField(
        label=_("Share of new sessions, in per cent"),
        help_text=_("Each session stays on the release that it began with."),
        min_value=1,
        max_value=EVERYONE - 1,
        initial=10,
    )


class OverrideForm(OperationForm):
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("It stays in the release history, with your name."),
        max_length=500,
        widget=forms.Textarea({"rows": 3}),
    )
    percent = forms.IntegerField(
        label=_("Share of sessions, in per cent"), min_value=1, max_value=EVERYONE, initial=EVERYONE
    )


class PlaygroundForm(forms.Form):
    order_id = forms.CharField(
        label=_("Order number"),
        help_text=_(
            "You chat as this order's buyer, with a copy of their orders. If empty, as a guest."
        ),
        max_length=64,
        required=False,
    )


class MessageForm(forms.Form):
    text = forms.CharField(
        label=_("Your message"),
        max_length=2000,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )
