"""The table of roles and duties, and the form for a role of the shop's own."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from shopagent_site.admin.audited import Audited
from shopagent_site.roles import DUTIES, ROLES, duties_within, grant, permissions_of
from tools.admin.lists import ListAdmin
from tools.admin.paging import Tab


def all_roles() -> QuerySet[Group]:
    return Group.objects.order_by("pk").prefetch_related("permissions__content_type")


class RoleForm(forms.ModelForm):
    duties = forms.MultipleChoiceField(
        label=_("What it may do"), widget=UnfoldAdminCheckboxSelectMultipleWidget
    )
    # The duties of whoever fills it in.
    offered: Collection[str] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["duties"]
        assert isinstance(field, forms.MultipleChoiceField)
        field.choices = [(name, DUTIES[name].label) for name in self.offered]
        field.initial = duties_within(permissions_of(self.instance)) if self.instance.pk else []


class RoleAdmin(Audited, ListAdmin):
    form = RoleForm
    tabs = [Tab("all", _("All"), ["pk"], empty="")]

    def list_rows(self, request: HttpRequest) -> QuerySet[Group]:
        return all_roles()

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        held = [permissions_of(role) for role in rows]
        return {
            "title": _("Roles"),
            "roles": [(role, self.has_change_permission(request, role)) for role in rows],
            "duties": [
                (duty.label, [duty.permissions <= each for each in held])
                for duty in DUTIES.values()
            ],
        }

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "duties"] if self.has_change_permission(request, obj) else ["name"]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.offered = duties_within(request.user.get_all_permissions())
        return form

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and _is_editable(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and _is_editable(request, obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        grant(form.instance, form.cleaned_data["duties"])

    def audited_details(self, record: Group) -> dict[str, Any]:
        return {
            "duties": [str(DUTIES[name].label) for name in duties_within(permissions_of(record))]
        }


def _is_editable(request: HttpRequest, role: Group | None) -> bool:
    return role is None or (role.name not in ROLES and request.user.has_perms(permissions_of(role)))
