"""What a button on a record's page does: a service, its form and who may call it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools.models import Actor, ActorKind

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class OperationForm(forms.Form):
    """Its cleaned data are the service's arguments. `subject` is None in a bulk operation."""

    def __init__(self, data: Any, *, subject: Any = None, **kwargs: Any) -> None:
        super().__init__(data, label_suffix="", **kwargs)
        self.subject = subject


def amount_field(label: "StrOrPromise", **options: Any) -> forms.DecimalField:
    """In major units. It is a text box, because scrolling over a number box changes its value."""
    return forms.DecimalField(
        label=label, widget=forms.TextInput({"inputmode": "decimal"}), **options
    )


class ReasonForm(OperationForm):
    note = forms.CharField(
        label=_("Reason"),
        help_text=_("The buyer reads this in the chat."),
        max_length=500,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


@dataclass(frozen=True)
class Operation:
    name: str
    label: "StrOrPromise"
    service: Callable[..., object]
    permission: str
    offered: Callable[[Any], bool]
    done: "StrOrPromise"
    form: type[OperationForm] = OperationForm
    # Shown in a dialog first. With neither this nor a field, one click does it.
    explanation: "StrOrPromise" = ""
    tone: str = ""

    def control(self, subject: Any = None, data: Any = None) -> dict[str, Any]:
        form = self.form(data, subject=subject, auto_id=f"{self.name}-%s")
        return {"operation": self, "form": form}


def while_in(*statuses: str) -> Callable[[Any], bool]:
    return lambda subject: subject.status in statuses


def staff(request: HttpRequest) -> Actor:
    return Actor(ActorKind.STAFF, request.user.get_username())
