from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextareaWidget

from conversations.models import ReplyWording
from conversations.replies.catalogue import ESSENTIAL, catalogue

LANGUAGES = ("zh", "en")
GROUPS = {
    "conversation": _("Conversation"),
    "orders": _("Orders and parcels"),
    "proposals": _("Quotes and confirmations"),
    "refusals": _("Refusals"),
    "progress": _("Progress and news"),
    "guests": _("Guests' codes"),
    "buttons": _("Buttons"),
}
AS_WRITTEN = '<div style="white-space: pre-line; max-width: 36rem">{}</div>'


def in_use(row: ReplyWording, language: str) -> str:
    return str(getattr(row, language) or catalogue()[row.name].defaults[language])


class WordingForm(forms.ModelForm):
    class Meta:
        widgets = {language: UnfoldAdminTextareaWidget({"rows": 5}) for language in LANGUAGES}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reply = catalogue()[self.instance.name]
        for language, field in self.fields.items():
            self.initial[language] = in_use(self.instance, language)
            default = _("Empty the box to go back to the default: %(text)s")
            field.help_text = format_html(
                AS_WRITTEN, default % {"text": f"\n{self.reply.defaults[language]}"}
            )

    def clean_zh(self) -> str:
        return self._own_wording("zh")

    def clean_en(self) -> str:
        return self._own_wording("en")

    def _own_wording(self, language: str) -> str:
        text = "\n".join(self.cleaned_data[language].splitlines())
        if text in ("", self.reply.defaults[language]):
            return ""
        self.reply.validate(text)
        return text


class GroupFilter(admin.SimpleListFilter):
    title = _("Show")
    parameter_name = "show"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("edited", _("Edited")), *GROUPS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "edited":
            return queryset.exclude(en="", zh="")
        names = [name for name, reply in catalogue().items() if self.value() in (None, reply.group)]
        return queryset.filter(name__in=names)


@admin.register(ReplyWording)
class ReplyWordingAdmin(ModelAdmin):
    form = WordingForm
    fields = ["placeholders", *LANGUAGES]
    readonly_fields = ["placeholders"]
    list_display = ["name", "chinese", "english", "state"]
    list_filter = [GroupFilter]
    list_per_page = 200
    search_fields = ["name"]
    search_help_text = _("Search for words that the agent says")

    @display(description=_("Chinese"))
    def chinese(self, row: ReplyWording) -> str:
        return format_html(AS_WRITTEN, in_use(row, "zh"))

    @display(description=_("English"))
    def english(self, row: ReplyWording) -> str:
        return format_html(AS_WRITTEN, in_use(row, "en"))

    @display(description=_("wording"), label={"edited": "info", "default": ""})
    def state(self, row: ReplyWording) -> tuple[str, Any]:
        return ("edited", _("Edited")) if row.en or row.zh else ("default", _("Default"))

    @display(description=_("Placeholders"))
    def placeholders(self, row: ReplyWording) -> str:
        required = _("%(name)s (required)")
        names = [
            required % {"name": f"{{{name}}}"} if name in ESSENTIAL else f"{{{name}}}"
            for name in catalogue()[row.name].placeholders
        ]
        return ", ".join(names) or str(_("This reply has none."))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[ReplyWording], search_term: str
    ) -> tuple[QuerySet[ReplyWording], bool]:
        words = search_term.strip().casefold()
        by_default = [
            name
            for name, reply in catalogue().items()
            if any(words in text.casefold() for text in (name, *reply.defaults.values()))
        ]
        found = Q(name__in=by_default) | Q(en__icontains=words) | Q(zh__icontains=words)
        return queryset.filter(found), False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
