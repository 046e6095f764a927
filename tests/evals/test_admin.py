from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from conversations.models import Release, Session
from evals import spot_checks, tasks
from evals.models import Run, Sandbox, SpotCheck, Task
from tests.admin.staff import Staff
from tests.evals.suite import LOOKUP, REFUND, lines, make_suite, run_suite
from tools.models import Refund

pytestmark = pytest.mark.usefixtures("order")

VIEWER = ["view_suite", "view_task", "view_run", "view_release", "view_spotcheck", "view_session"]


def as_shown(page):
    """What a browser would send for an untouched form."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {name: value for name, value in values.items() if value not in (None, False)}


@pytest.fixture
def paths(chat, staff):
    chat.say("Where is <b>A1?")
    staff.post("evals/spotcheck/draw")
    suite = make_suite(LOOKUP | {"task_id": "<b>x", "expect_text": "<b>y"})
    run, task, release = run_suite(suite), suite.tasks.get(), Release.objects.get()
    pages = [
        *(f"evals/{name}/" for name in ("suite", "task", "run", "spotcheck")),
        *(f"evals/suite/{suite.pk}/{name}/" for name in ("change", "export")),
        f"evals/task/{task.pk}/change/",
        *(
            f"evals/run/{run.pk}/{name}"
            for name in ("change/", "progress/", "report.csv", "report.json")
        ),
        f"evals/run/{run.pk}/compare/?with={run.pk}",
        f"evals/run/{run.pk}/attempts/{run.attempts.get().pk}/",
        "conversations/release/",
        f"conversations/release/{release.pk}/change/",
    ]
    changes = [
        *("evals/suite/import/", "evals/task/add/", "evals/run/add/", "evals/spotcheck/draw/"),
        *(f"evals/suite/{suite.pk}/do/delete/", f"evals/run/{run.pk}/do/cancel/"),
        *(f"evals/task/{task.pk}/{name}/" for name in ("change", "do/delete")),
        f"evals/task/from/{Session.objects.get().pk}/",
        f"evals/spotcheck/{SpotCheck.objects.get().pk}/judge/",
        "conversations/release/add/",
        f"conversations/release/{release.pk}/playground/",
    ]
    return [[f"/admin/{path}" for path in group] for group in (pages, changes)]


def test_a_viewer_reads_every_page_and_changes_nothing(paths):
    (pages, changes), viewer = paths, Staff.who_may(*VIEWER).client

    responses = [viewer.get(path) for path in pages]

    assert {response.status_code for response in responses} == {200}
    assert not [r for r in responses if "html" in r["Content-Type"] and b"<b>" in r.content]
    assert {viewer.post(path).status_code for path in changes} == {403}


def test_other_staff_read_none_of_them(paths):
    clerk = Staff.who_may("view_order").client

    assert {clerk.get(path).status_code for path in paths[0]} == {403}


def test_an_upload_is_imported_or_its_bad_line_named(staff):
    def upload(data):
        return staff.post(
            "evals/suite/import", suite_name="main", file=SimpleUploadedFile("t", data)
        )

    assert "Line 2" in upload(lines(LOOKUP, {})).text
    assert "Tasks imported: 2" in upload(lines(LOOKUP, REFUND)).text


@pytest.mark.parametrize("change", [{}, {"buyer_id": "", "should_finish": None, "turns": ["a\nb"]}])
def test_saving_an_untouched_task_changes_nothing(staff, change):
    task = make_suite(REFUND | change).tasks.get()

    response = staff.post(f"evals/task/{task.pk}/change", **as_shown(staff.open(task)))

    assert "Saved." in response.text
    assert Task.objects.get().content == task.content


def test_a_new_task_is_checked_and_gets_its_snapshot(staff):
    fields = as_shown(staff.get("evals/task/add", suite="new"))
    fields |= {"task_id": "t", "turns": "Where is A1?", "should_finish": "True"}

    assert "no tool named nope" in staff.post("evals/task/add", **fields, expect_tools="nope").text
    staff.post("evals/task/add", **fields)
    assert Task.objects.get().content["orders"][0]["order_id"] == "A1"
    assert "already has a task" in staff.post("evals/task/add", **fields).text


def test_a_run_is_started_and_cancelled(staff):
    suite = make_suite(LOOKUP)
    staff.post("evals/run/add", suite=suite.pk, release=Release.objects.get().pk, repeat=3)
    run = Run.objects.get()

    assert staff.get(f"evals/run/{run.pk}/progress").json() == {
        "running": True,
        "done": 0,
        "total": 3,
    }
    assert "Cancelled by admin" in staff.press("cancel", run).text


def test_a_draft_shows_its_difference_from_the_live_release(staff):
    fields = as_shown(staff.get("conversations/release/add"))
    fields |= {"prompt": fields["prompt"] + "\r\nBe brief.", "tools": fields["tools"][1:]}

    page = staff.post("conversations/release/add", **fields)

    changed = [line for each in page.context["differences"] for line in each.lines]
    assert [line for line in changed if line[0] != "same"] == [
        ("added", "Be brief."),
        ("removed", "get_order"),
    ]


def test_the_playground_refunds_in_its_sandbox_alone(staff):
    path = f"conversations/release/{Release.objects.get().pk}/playground"
    assert "no such order" in staff.post(path, order_id="A9").text
    staff.post(path, order_id="A1")

    *_, page = [staff.post(path, text=text) for text in REFUND["turns"]]

    assert "create_refund" in page.text
    assert (Refund.objects.of(Sandbox.objects.get().shop).count(), Refund.objects.count()) == (1, 0)
    staff.client.post(f"/admin/{path}/?new", {"order_id": ""})
    assert Sandbox.objects.get().buyer_id == ""


def test_yesterdays_sample_is_drawn_once_judged_and_made_a_task(staff, chat, monkeypatch):
    monkeypatch.setattr(spot_checks, "DAILY_SAMPLE", 2)
    for _ in range(3):
        chat.say("Where is A1? Ring 13912345678.")
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        tasks.sample_turns(), tasks.sample_turns()
    check, _other = SpotCheck.objects.all()

    page = staff.post(f"evals/spotcheck/{check.pk}/judge", judgement="wrong_tool")

    assert "13912345678" not in page.text
    assert staff.rows("evals/spotcheck", tab="wrong") == [check]
    assert "Make a draft task" in staff.open(check.turn.session).text
    staff.post(f"evals/task/from/{check.turn.session_id}", until=check.turn.number)
    assert len(Task.objects.get(is_draft=True).content["turns"]) == check.turn.number
