"""Every role against every address, button and action of the admin."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.db import transaction
from django.urls import reverse

from evals.models import Attempt, Run, SpotCheck
from evals.runner import advance
from policies.drafts import change_draft
from shopagent_site.demo.history import load_history
from shopagent_site.demo.loading import load_shop, load_tasks
from shopagent_site.roles import DUTIES, ROLES, make_roles
from tests.admin.staff import Staff
from tools.models import ApiKey, AuditEntry, Photo, Refund

pytestmark = pytest.mark.django_db

LETTERS = dict(zip("SRFNA", ROLES, strict=True))
# Support, Refund approver, Finance, aNalyst and Administrator. `do:` is a button, singly and in
# bulk, `act:` a list's action, and `post:` a form that fewer may send than may see.
WHO_MAY = {
    "": {"SRFNA": "index search password_change password_change_done jsi18n"},
    "tools_refund": {
        "SRFA": "changelist change",
        "SRA": "reveal do:receive do:dispute",
        "RA": "do:approve do:approve-less do:reject",
        "FA": "export do:paid do:retry do:paid-by-hand do:ask do:found-paid do:found-unpaid",
    },
    "tools_ticket": {
        "SRA": "changelist change reveal pulse",
        "SA": "write do:claim do:take do:hand_back do:close",
    },
    "tools_orderchange": {"SRFA": "changelist change", "SRA": "reveal", "SA": "do:apply do:reject"},
    "tools_discrepancy": {"FA": "changelist change do:resolve", "A": "reveal"},
    "tools_order": {"SRFA": "changelist change", "SRA": "reveal", "SA": "refund"},
    "tools_photo": {"SRA": "image"},
    "tools_stockitem": {"SRFA": "changelist change history", "A": "add delete post:change"},
    "tools_orderimport": {
        "A": "changelist change reveal upload columns progress remarks do:import do:discard"
    },
    "tools_inbounddelivery": {"A": "changelist"},
    "tools_outboundevent": {"A": "changelist change reveal do:resend"},
    "conversations_widgetsettings": {"A": "changelist", "": "secret"},
    "tools_shop": {"SRFA": "changelist", "RFA": "mode", "A": "post:changelist"},
    "tools_apikey": {"A": "changelist create do:revoke"},
    "tools_erasure": {"A": "changelist export erase"},
    "tools_auditentry": {"FA": "changelist"},
    "auth_user": {"A": "changelist add change history password_change", "": "delete"},
    "auth_group": {"A": "changelist add change history delete"},
    "policies_policyversion": {
        "SRFNA": "changelist change draft",
        "A": "restore withdraw write upload rules remove discard post:draft",
    },
    "policies_synonymgroup": {"NA": "changelist add change history delete"},
    "conversations_session": {"SRNA": "changelist change", "SRA": "reveal", "SA": "do:take_over"},
    "conversations_turn": {"NA": "changelist change", "A": "reveal"},
    "conversations_buyer": {"SRA": "changelist change reveal", "A": "do:forget"},
    "conversations_tokencount": {"NA": "changelist"},
    "conversations_unansweredquestion": {
        "NA": "changelist change history delete act:dismiss",
        "": "add post:change",
    },
    "conversations_intentexample": {"NA": "changelist add change history delete"},
    "conversations_replywording": {
        "NA": "changelist change history",
        "A": "post:change",
        "": "add delete",
    },
    "conversations_release": {
        "NA": "changelist change add playground",
        "A": "reveal do:canary do:promote do:override do:rollback",
    },
    "evals_run": {
        "NA": "changelist change add progress compare export attempt do:cancel",
        "A": "reveal",
    },
    "evals_spotcheck": {"NA": "changelist draw judge"},
    "evals_suite": {"NA": "changelist change import export do:delete", "A": "reveal"},
    "evals_task": {"NA": "changelist change add draft do:delete", "A": "reveal"},
}
# Django's own, which show nothing, or only what the pages above allow.
NOT_PAGES = {None, "login", "logout", "autocomplete", "view_on_site", "app_list"}


def addresses():
    """Yield each page's section, its name in the table, its address and what to post to it."""
    for pattern in admin.site.get_urls():
        if hasattr(pattern, "name") and pattern.name not in NOT_PAGES:
            yield "", pattern.name, reverse(f"admin:{pattern.name}"), {}
    for model, pages in admin.site._registry.items():
        section = f"{model._meta.app_label}_{model._meta.model_name}"
        record = model.objects.order_by("pk").last()
        key = getattr(record, "prefix" if model is ApiKey else "pk", 0)
        values = {"object_id": key, "id": key, "key": Refund.objects.first().session_key}
        values |= {"suffix": "csv", "attempt_id": Attempt.objects.order_by("pk").first().pk}
        for pattern in pages.get_urls():
            if pattern.name is None:
                continue
            name = re.sub(f"^({section}|policies)_", "", pattern.name)
            buttons = [each.name for each in getattr(pages, "operations", [])]
            for button in buttons if name in ("bulk", "operate") else [None]:
                wanted = {
                    each: (values | {"name": button})[each] for each in pattern.pattern.converters
                }
                path = reverse(f"admin:{pattern.name}", kwargs=wanted)
                yield section, f"do:{button}" if button else name, path, {"mode": "read_only"}
        for action in pages.actions or ():
            data = {"action": action, "_selected_action": key}
            yield section, f"act:{action}", reverse(f"admin:{section}_changelist"), data


def is_let_in(send, *arguments):
    """None if the address does not take that method."""
    with transaction.atomic():
        status = send(*arguments).status_code
        transaction.set_rollback(True)
    return None if status == 405 else status != 403


@pytest.fixture
def one_of_everything(admin_user):
    load_shop()
    load_tasks()
    load_history(most_days=2)
    advance(Run.objects.get())
    Photo.objects.create(jpeg=b"", created_at=Refund.objects.first().created_at)
    Group.objects.create(name="Night shift")
    change_draft(documents={"returns.md": "# Returns\n\nAsk us."})
    assert SpotCheck.objects.exists()


def test_each_role_reaches_its_own_pages_and_buttons_and_no_others(one_of_everything, monkeypatch):
    # Drawing a thousand pages would take most of the time, and access is decided before that.
    monkeypatch.setattr(admin.site, "each_context", lambda request: {})
    monkeypatch.setattr("django.template.backends.django.Template.render", lambda *args: "")
    clients = {letter: Staff.in_role(role).client for letter, role in LETTERS.items()}
    expected = {
        (section, name): roles
        for section, rows in WHO_MAY.items()
        for roles, names in rows.items()
        for name in names.split()
    }
    found = {}
    for section, name, path, data in addresses():
        got = {letter: is_let_in(client.get, path) for letter, client in clients.items()}
        sent = {letter: is_let_in(client.post, path, data) for letter, client in clients.items()}
        is_page = None not in got.values()
        roles = "".join(filter((got if is_page else sent).get, LETTERS))
        assert found.setdefault((section, name), roles) == roles, path
        senders = "".join(filter(sent.get, LETTERS))
        if None not in sent.values() and senders != roles:
            found[section, f"post:{name}"] = senders

    assert found == expected


def test_every_duty_names_permissions_that_exist():
    known = Permission.objects.values_list("content_type__app_label", "codename")

    assert {name for duty in DUTIES.values() for name in duty.permissions} <= {
        *map(".".join, known)
    }


def test_migrating_again_restores_the_ready_made_roles_and_spares_the_shops_own():
    own = Group.objects.create(name="Night shift")
    pay = Permission.objects.get(codename="pay_refund")
    pay.group_set.add(own, Group.objects.get(name="Support"))

    make_roles()

    assert {group.name for group in pay.group_set.all()} == {"Finance", "Administrator", own.name}


def account(name):
    return User.objects.get(username=name)


def role(name):
    return Group.objects.get(name=name).pk


def test_an_administrator_manages_staff_and_it_is_audited():
    boss = Staff.in_role("Administrator")
    password = dict.fromkeys(["password1", "password2"], "tea-kettle-harbour")

    boss.post("auth/user/add", username="mei", groups=role("Support"), **password)
    page = f"auth/user/{account('mei').pk}"
    edit = {"username": "mei", "is_active": "on", "is_superuser": "on", "groups": role("Finance")}
    boss.post(f"{page}/change", **edit)
    boss.post(f"{page}/password", **password)

    assert account("mei").has_perm("tools.pay_refund") and not account("mei").is_superuser
    assert [(e.action, e.details.get("fields"), e.details["roles"]) for e in trail()] == [
        ("added", None, ["Support"]),
        ("edited", ["Roles"], ["Finance"]),
        ("edited", ["password"], ["Finance"]),
    ]
    assert "Roles: Finance" in boss.get("tools/auditentry").text


def trail():
    return AuditEntry.objects.filter(details__has_key="model")


def test_only_a_superuser_can_take_over_a_superuser(admin_user):
    boss = Staff.in_role("Administrator")

    for page in ("change", "password"):
        assert boss.post(f"auth/user/{admin_user.pk}/{page}").status_code == 403


def test_nobody_hands_out_or_takes_over_more_than_they_hold():
    payer = User.objects.create(username="payer", is_active=False)
    payer.groups.add(role("Finance"))
    clerk = Staff.who_may(*(name.split(".")[1] for name in DUTIES["staff"].permissions))
    password = dict.fromkeys(["password1", "password2"], "tea-kettle-harbour")

    clerk.post("auth/user/add", username="twin", groups=role("Finance"), **password)
    clerk.post("auth/group/add", name="Payers", duties="pay")

    assert not User.objects.filter(username="twin") and not Group.objects.filter(name="Payers")
    assert clerk.post(f"auth/user/{payer.pk}/password", **password).status_code == 403


def test_an_administrator_cannot_lock_themselves_out():
    boss = Staff.in_role("Administrator")

    boss.post(f"auth/user/{User.objects.get().pk}/change", username="boss")

    assert account("boss").has_perm("auth.change_user")


def test_a_shop_can_make_a_role_of_its_own_but_not_edit_a_ready_made_one(staff):
    staff.post("auth/group/add", name="Warehouse", duties="receive")

    assert Staff.in_role("Warehouse").get("tools/refund").status_code == 200
    assert trail().get().details["duties"] == ["Mark returned goods received"]
    assert staff.post(f"auth/group/{role('Support')}/change", duties="pay").status_code == 403


def test_publishing_rules_and_editing_synonyms_are_audited(staff):
    change_draft(documents={"returns.md": "# Returns\n\nAsk us."})
    revision = staff.get("policies/policyversion/draft").context["form"].initial["revision"]

    staff.post("policies/policyversion/draft", revision=revision)
    staff.post("policies/synonymgroup/add", phrases="mug, cup")

    models = [entry.details["model"] for entry in trail()]
    assert models == ["policies.PolicyVersion", "policies.SynonymGroup"]
