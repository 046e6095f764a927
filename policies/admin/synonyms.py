from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from policies.models import SynonymGroup
from policies.ranking.thesaurus import MAX_PHRASE_TOKENS, split_phrases
from policies.ranking.tokens import tokenize
from policies.versions import announce_change


class SynonymGroupForm(forms.ModelForm):
    def clean_phrases(self) -> str:
        phrases = split_phrases(self.cleaned_data["phrases"])
        if not phrases or not all(0 < len(tokenize(p)) <= MAX_PHRASE_TOKENS for p in phrases):
            raise forms.ValidationError(
                _("Each phrase needs 1 to %(limit)d words or Chinese characters.")
                % {"limit": MAX_PHRASE_TOKENS}
            )
        return ", ".join(phrases)


@admin.register(SynonymGroup)
class SynonymGroupAdmin(ModelAdmin):
    form = SynonymGroupForm
    list_display = ["phrases"]
    list_filter = ["broad"]
    search_fields = ["phrases"]
    list_per_page = 50

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        announce_change()

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        announce_change()

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        super().delete_queryset(request, queryset)
        announce_change()
