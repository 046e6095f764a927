from collections.abc import Iterable

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tools.admin.lists import ListAdmin
from tools.admin.paging import Tab
from tools.models import StockItem


class StockForm(forms.ModelForm):
    def clean_sku(self) -> str:
        # The constraint includes the shop, which is not on the form, so Django does not check it.
        sku: str = self.cleaned_data["sku"]
        if StockItem.objects.filter(sku=sku).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("This SKU is already on the list."))
        return sku


@admin.register(StockItem)
class StockAdmin(ListAdmin):
    tabs = [Tab("all", _("All"), ["sku"], empty=_("Add products, or send them by the API."))]
    form = StockForm
    fields = ["sku", "title", "quantity"]
    search_help_text = _("SKU or title")

    def searches(self, term: str) -> Iterable[Q]:
        return [Q(sku__icontains=term) | Q(title__icontains=term)]
