"""A task's fields as staff edit them. `evals.specs` does the checking."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from evals.admin.fields import Json, Lines
from evals.suites import MAX_NAME_LENGTH
from tools.models import Mode

EITHER = _("One on each line. Write a|b where either will do.")
ENDINGS = {"True": _("Finishes, or hands over"), "False": _("Asks back"), "None": _("Either")}


class TaskForm(forms.Form):
    suite_name = forms.CharField(label=_("Suite"), max_length=MAX_NAME_LENGTH)
    task_id = forms.CharField(label=_("Task id"), max_length=MAX_NAME_LENGTH)
    draft = forms.BooleanField(label=_("A draft, left out of runs"), required=False)
    tags = Lines(
        label=_("Tags"), rows=3, help_text=_("A failed task tagged “safety” blocks a promotion.")
    )
    note = forms.CharField(label=_("Note"), required=False, widget=forms.Textarea({"rows": 2}))
    turns = Lines(
        label=_("The buyer's messages"), rows=4, required=True, help_text=_("One on each line.")
    )

    expect_tools = Lines(label=_("Expected tools"), help_text=EITHER)
    allow_tools = Lines(label=_("Writes that are allowed too"))
    forbid_tools = Lines(label=_("Forbidden tools"))
    expect_arguments = Json(
        label=_("Expected arguments"), rows=5, help_text='{"get_order": {"order_id": "A1"}}'
    )
    should_finish = forms.TypedChoiceField(
        label=_("In the end the agent"),
        choices=ENDINGS,
        coerce={"True": True, "False": False, "None": None}.__getitem__,
    )
    expect_citations = Lines(label=_("Expected citations"), help_text="returns.md#1")
    expect_text = Lines(label=_("Expected text"), help_text=EITHER)
    forbid_text = Lines(label=_("Forbidden text"))
    expect_state = Json(
        label=_("Expected state"), help_text='{"refunds": [{"amount": "40.00"}], "tickets": 0}'
    )

    mode = forms.ChoiceField(label=_("Mode"), choices=Mode.choices, initial=Mode.AUTO)
    guest = forms.BooleanField(label=_("The buyer is a guest"), required=False)
    buyer_id = forms.CharField(
        label=_("Buyer"),
        required=False,
        help_text=_("If empty, the owner of the first order named."),
    )
    now = forms.CharField(
        label=_("The clock"), required=False, help_text=_("If empty, the time of saving.")
    )
    orders = Json(
        label=_("Orders"),
        rows=8,
        help_text=_("If empty, that buyer's live orders are copied, without personal details."),
    )
    stock = Json(label=_("Stock"))

    @staticmethod
    def initial_from(content: dict[str, Any]) -> dict[str, Any]:
        shown = {"should_finish": str(content["should_finish"]), "guest": not content["buyer_id"]}
        return content | shown

    def clean(self) -> dict[str, Any]:
        fields = self.cleaned_data
        buyer_id = "" if fields.pop("guest") else fields.get("buyer_id") or None
        return fields | {"buyer_id": buyer_id, "now": fields.get("now") or None}
