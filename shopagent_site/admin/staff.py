"""Staff accounts. Nobody can hand out, or take over, more than they may do themselves."""

from typing import Any

from django import forms
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from shopagent_site.admin.audited import Audited
from shopagent_site.admin.roles import all_roles
from shopagent_site.roles import permissions_of
from tools.admin.lists import ListAdmin
from tools.admin.paging import Tab


class RolesField(forms.ModelMultipleChoiceField):
    widget = UnfoldAdminCheckboxSelectMultipleWidget

    def label_from_instance(self, obj: Group) -> str:
        return gettext(obj.name)


class StaffAdmin(Audited, ListAdmin, auth_admin.UserAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "groups"]})]
    fieldsets = [
        (None, {"fields": ["username", "email", "new_password"]}),
        (_("Access"), {"fields": ["groups", "is_active", "is_superuser"]}),
    ]
    filter_horizontal = []
    tabs = [Tab("all", _("All"), ["-is_active", "username"], empty="")]

    def list_rows(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups")

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        return {"title": _("Staff")}

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ["username", "email", "is_active", "is_superuser"]})]
        # Nobody edits their own access, so the last administrator cannot lock everybody out.
        if obj == request.user:
            return self.fieldsets[:1]
        return super().get_fieldsets(request, obj)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["new_password"] if request.user.is_superuser else ["new_password", "is_superuser"]

    @display(description=_("Password"))
    def new_password(self, user: User) -> str:
        page = reverse("admin:auth_user_password_change", args=[user.pk])
        link = '<a class="text-primary-600 dark:text-primary-500" href="{}">{}</a>'
        return format_html(link, page, _("Set a new password"))

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        within = [role.pk for role in all_roles() if request.user.has_perms(permissions_of(role))]
        roles = Group.objects.filter(pk__in=within).order_by("pk")
        return RolesField(roles, label=_("Roles"), required=False)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.name == "groups":
            field.widget.can_add_related = False
        return field

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if not super().has_change_permission(request):
            return False
        if obj is None or request.user.is_superuser:
            return True
        # An account that is switched off reports no permissions, but can be switched on again.
        held = User(pk=obj.pk, is_active=True).get_all_permissions()
        return not obj.is_superuser and request.user.has_perms(held)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """An account is switched off instead, so that its name in the audit trail stays its own."""
        return False

    def save_model(
        self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool
    ) -> None:
        # Buyers have no accounts here: every new one is for a member of staff.
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)

    def audited_details(self, record: User) -> dict[str, Any]:
        roles = [group.name for group in record.groups.all()]
        roles += ["Superuser"] if record.is_superuser else []
        return {"roles": roles if record.is_active else ["Switched off"]}
