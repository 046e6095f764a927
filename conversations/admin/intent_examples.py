from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import BLANK_CHOICE_DASH
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from conversations.intents import Topic, classify
from conversations.intents.filing import file_example, validate_example
from conversations.models import IntentExample, Message, Role
from tools.masking import mask_text


class NewExampleForm(forms.ModelForm):
    text = forms.CharField(
        label=_("Message"),
        help_text=_("As the buyer typed it. Personal details are masked before it is stored."),
        max_length=2000,
        validators=[validate_example],
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 3}),
    )
    topic = forms.ChoiceField(
        label=_("Read it as"),
        choices=[*BLANK_CHOICE_DASH, *Topic.choices],
        widget=UnfoldAdminSelectWidget,
    )


@admin.register(IntentExample)
class IntentExampleAdmin(ModelAdmin):
    fields = ["text", "topic"]
    list_display = ["message", "read_as", "filed_by", "filed_at"]
    list_filter = ["topic"]
    list_select_related = ["filed_by"]
    search_fields = ["text"]
    list_before_template = "admin/conversations/intentexample/trial.html"

    @display(description=_("message"))
    def message(self, example: IntentExample) -> str:
        return Truncator(example.text).chars(80)

    @display(description=_("read as"), ordering="topic", label=True)
    def read_as(self, example: IntentExample) -> str:
        return example.get_topic_display()

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        # The trial box and the search share `q`, so a trial also lists the examples like it.
        text = request.GET.get("q", "").strip()
        trial = {"trial_text": text, "guess": classify(text) if text else None}
        return super().changelist_view(request, trial | (extra_context or {}))

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        form = forms.ModelForm if obj else NewExampleForm
        return super().get_form(request, obj, change, **{**kwargs, "form": form})

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """A transcript links here by the message's id, which keeps its words out of the address."""
        initial, pk = super().get_changeform_initial_data(request), request.GET.get("message", "")
        if pk.isdecimal() and len(pk) < 19 and request.user.has_perm("conversations.view_session"):
            for message in Message.objects.filter(pk=pk, role=Role.BUYER):
                initial["text"] = mask_text(message.text)
        return initial

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["text"] if obj else []

    def save_model(
        self, request: HttpRequest, obj: IntentExample, form: forms.ModelForm, change: bool
    ) -> None:
        assert isinstance(request.user, User)
        if change:
            obj.filed_by = request.user
            obj.save()
        else:
            obj.pk = file_example(text=obj.text, topic=Topic(obj.topic), staff=request.user).pk
            # The admin's history and its message name the example, and must not show it unmasked.
            obj.refresh_from_db()
