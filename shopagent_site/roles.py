"""Who may do what. `migrate` makes the ready-made roles match this table."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

SUPPORT = gettext_noop("Support")
APPROVER = gettext_noop("Refund approver")
FINANCE = gettext_noop("Finance")
ANALYST = gettext_noop("Analyst")
ADMINISTRATOR = gettext_noop("Administrator")
ROLES = (SUPPORT, APPROVER, FINANCE, ANALYST, ADMINISTRATOR)


@dataclass(frozen=True)
class Duty:
    label: "StrOrPromise"
    # Besides the administrator, who has every duty.
    roles: Collection[str]
    # Separated by spaces, under their app.
    codenames: dict[str, str]

    @property
    def permissions(self) -> set[str]:
        return {f"{app}.{name}" for app, names in self.codenames.items() for name in names.split()}


def _duty(label: "StrOrPromise", *roles: str, **codenames: str) -> Duty:
    return Duty(label, roles, codenames)


def _manage(*models: str) -> str:
    verbs = ("view", "add", "change", "delete")
    return " ".join(f"{verb}_{model}" for model in models for verb in verbs)


# fmt: off
DUTIES = {
    "look_up": _duty(_("Look up orders, refunds and policies"), SUPPORT, APPROVER, FINANCE,
        tools="view_order view_refund view_orderchange view_stockitem view_shop",
        policies="view_policyversion"),
    "read": _duty(_("Read conversations, masked"), SUPPORT, APPROVER, ANALYST,
        conversations="view_session"),
    "reveal": _duty(_("See photos and memory, and show personal details"), SUPPORT, APPROVER,
        tools="reveal_details view_photo view_ticket", conversations="view_buyer"),
    "answer": _duty(_("Answer buyers, start refunds and apply order changes"), SUPPORT,
        tools="view_ticket change_ticket view_order add_refund"
            " view_orderchange change_orderchange"),
    "receive": _duty(_("Mark returned goods received"), SUPPORT, APPROVER,
        tools="view_refund receive_refund"),
    "decide": _duty(_("Approve and reject refunds"), APPROVER,
        tools="view_refund decide_refund"),
    "pay": _duty(_("Pay refunds, resolve discrepancies and export the ledger"), FINANCE,
        tools="view_refund pay_refund view_discrepancy"),
    "stop": _duty(_("Switch the shop to read-only"), APPROVER, FINANCE,
        tools="view_shop stop_shop"),
    "audit": _duty(_("Read the audit trail"), FINANCE,
        tools="view_auditentry"),
    "figures": _duty(_("See the figures on conversations"), SUPPORT, ANALYST,
        conversations="view_dailyfigures"),
    "totals": _duty(_("See the amounts refunded"), APPROVER, FINANCE, ANALYST,
        conversations="view_refund_totals"),
    "traces": _duty(_("Read traces and model usage"), ANALYST,
        conversations="view_turn view_tokencount"),
    "teach": _duty(_("Teach the agent with examples and synonyms"), ANALYST,
        conversations=f"{_manage('intentexample')} view_unansweredquestion"
            " delete_unansweredquestion view_replywording",
        policies=f"{_manage('synonymgroup')} view_policyversion"),
    "evaluate": _duty(_("Write tasks, run evals and draft releases"), ANALYST,
        evals=f"{_manage('task')} view_suite delete_suite view_run add_run"
            " view_spotcheck change_spotcheck",
        conversations="view_release add_release view_session"),
    "release": _duty(_("Promote and roll back releases"),
        conversations="view_release promote_release override_release rollback_release"),
    "publish": _duty(_("Edit and publish policies, rules and replies"),
        policies="view_policyversion change_policyversion publish_policyversion",
        conversations="view_replywording change_replywording"),
    "import": _duty(_("Import orders and edit stock"),
        tools=f"{_manage('stockitem')} view_orderimport add_orderimport view_inbounddelivery"),
    "erase": _duty(_("Export and erase a buyer's data"),
        tools="export_buyer erase_buyer", conversations="view_buyer forget_buyer"),
    "configure": _duty(_("Change settings, the widget and API keys, and resend events"),
        tools="view_shop change_shop view_apikey add_apikey change_apikey"
            " view_outboundevent resend_outboundevent",
        conversations="view_widgetsettings change_widgetsettings"),
    "staff": _duty(_("Manage staff and roles"),
        auth=f"view_user add_user change_user {_manage('group')}"),
}
# fmt: on


def duties_of(role: str) -> list[str]:
    return [name for name, duty in DUTIES.items() if role in (*duty.roles, ADMINISTRATOR)]


def duties_within(permissions: Collection[str]) -> list[str]:
    return [name for name, duty in DUTIES.items() if duty.permissions <= set(permissions)]


def permissions_of(group: Group) -> set[str]:
    return set(map(_name, group.permissions.all()))


def grant(group: Group, duties: Iterable[str]) -> None:
    wanted = {permission for name in duties for permission in DUTIES[name].permissions}
    known = Permission.objects.select_related("content_type")
    group.permissions.set([each for each in known if _name(each) in wanted])


def make_roles() -> None:
    # Django makes each app's permissions in turn, and some of those turns are still to come.
    for app in {app for duty in DUTIES.values() for app in duty.codenames}:
        create_permissions(apps.get_app_config(app), verbosity=0)
    for role in ROLES:
        grant(Group.objects.get_or_create(name=role)[0], duties_of(role))


def _name(permission: Permission) -> str:
    return f"{permission.content_type.app_label}.{permission.codename}"
