from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from conversations import unanswered
from conversations.models import UnansweredQuestion
from policies.retrieval import search


@admin.register(UnansweredQuestion)
class UnansweredQuestionAdmin(ModelAdmin):
    fields = ["text", "session", "asked_at"]
    list_display = ["question", "times", "asked_at", "answered_now"]
    list_per_page = 50
    search_fields = ["text"]
    actions = ["dismiss"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[UnansweredQuestion]:
        return unanswered.most_asked()

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        # Deleting a row would only bring up an earlier asking of the same question.
        actions = super().get_actions(request)
        return {name: action for name, action in actions.items() if name in self.actions}

    @display(description=_("question"))
    def question(self, row: UnansweredQuestion) -> str:
        return Truncator(row.text).chars(120)

    @display(description=_("times asked"), ordering="times")
    def times(self, row: Any) -> int:
        return int(row.times)

    @display(description=_("passage that answers it now"))
    def answered_now(self, row: UnansweredQuestion) -> str | None:
        hits = search(row.text, now=timezone.now())
        return (hits[0].heading or hits[0].id) if hits else None

    @admin.action(description=_("Dismiss the selected questions"), permissions=["delete"])
    def dismiss(self, request: HttpRequest, queryset: QuerySet[UnansweredQuestion]) -> None:
        unanswered.dismiss(queryset)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
