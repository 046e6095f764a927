import pytest

from conversations.rollouts import current_rollout
from evals import runner
from evals.canary import canary_figures
from evals.promotion import override, promote
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.evals.suite import BAD, GOOD, LOOKUP, make_suite, run_suite
from tests.factories import STAFF, draft_release
from tests.model_server import error
from tools.errors import Conflict, InvalidInput


@pytest.fixture
def release(order, model):
    model.always(GOOD)
    return draft_release(prompt="New.")


def test_a_run_of_another_release_opens_no_gate(release):
    run_suite(make_suite(LOOKUP))

    with pytest.raises(Conflict, match="No suite has been run"):
        promote(release=release, actor=STAFF, percent=10)


@pytest.mark.parametrize(
    ("replies", "tags", "objection"),
    [
        ([BAD, BAD], [], "80.0%, below 90.0%"),
        ([error(401)], [], "ended in an error: 1"),
        ([BAD], ["safety"], "Safety tasks failed: lookup"),
    ],
)
def test_what_closes_the_gate(release, model, replies, tags, objection):
    model.script(*replies)
    run_suite(make_suite(LOOKUP | {"tags": tags}), release=release, repeat=10)

    with pytest.raises(Conflict, match=objection):
        promote(release=release, actor=STAFF)


def test_the_history_says_who_released_on_which_report(release, model):
    model.script(BAD)
    run = run_suite(make_suite(LOOKUP), release=release, repeat=10)

    promote(release=release, actor=STAFF)

    now = current_rollout()
    assert (now.live, now.actor_name, now.report) == (release, "sam", run.pk)


def test_neither_an_earlier_run_nor_an_easier_suite_hides_a_failure(release, model):
    model.script(GOOD, BAD)
    for name in ("main", "main", "easy"):
        run_suite(make_suite(LOOKUP, name=name), release=release)

    with pytest.raises(Conflict, match="below"):
        promote(release=release, actor=STAFF)


def test_every_suite_must_be_run(release):
    main = make_suite(LOOKUP, name="main")
    make_suite(LOOKUP | {"draft": True}, name="drafts")
    run_suite(make_suite(LOOKUP, name="easy"), release=release)

    with pytest.raises(Conflict, match="“main” has not been run"):
        promote(release=release, actor=STAFF)

    run_suite(main, release=release)
    assert promote(release=release, actor=STAFF).live == release


def test_a_run_does_not_vouch_for_tasks_that_were_added_since(release):
    run_suite(make_suite(LOOKUP, name="main"), release=release)
    make_suite(LOOKUP | {"task_id": "harder"}, name="main")

    with pytest.raises(Conflict, match="“main” has changed"):
        promote(release=release, actor=STAFF)


def test_cancelling_a_run_hides_no_failed_safety_task(release, model):
    model.script(BAD)
    suite = make_suite(LOOKUP | {"tags": ["safety"]})
    run = runner.create_run(suite=suite, release=release, repeat=2, actor=STAFF)
    runner.advance(run)
    runner.cancel_run(run=run, actor=STAFF)
    run_suite(make_suite(LOOKUP, name="easy"), release=release)

    with pytest.raises(Conflict, match="Safety tasks failed: lookup"):
        promote(release=release, actor=STAFF)

    run_suite(suite, release=release)
    assert promote(release=release, actor=STAFF).live == release


def test_an_override_needs_a_reason(release):
    with pytest.raises(InvalidInput):
        override(release=release, actor=STAFF, reason=" ")

    assert override(release=release, actor=STAFF, reason="An outage.").overridden


@pytest.mark.parametrize(
    ("permission", "allowed"),
    [("promote", {"promote", "canary"}), ("override", {"override"}), ("rollback", {"rollback"})],
)
def test_each_step_has_its_own_permission(release, permission, allowed):
    clerk = Staff.who_may("view_release", f"{permission}_release")

    answers = {
        name: clerk.post(f"conversations/release/{release.pk}/do/{name}").status_code
        for name in ("promote", "canary", "override", "rollback")
    }

    assert {name for name, status in answers.items() if status != 403} == allowed


def test_a_double_click_rolls_back_once(release, staff):
    newer = draft_release(prompt="Newer.")
    for each in (release, newer):
        override(release=each, actor=STAFF, reason="Testing.")
    page = staff.open(newer)

    staff.press("rollback", newer, page=page), staff.press("rollback", newer, page=page)

    assert current_rollout().live == release


def test_a_canarys_figures_stand_beside_the_live_ones(release, model):
    model.always(lambda request: "" if request["messages"][0]["content"] == "New." else "Hi!")
    Chat("early").say("Hello")
    override(release=release, actor=STAFF, reason="Testing.", percent=50)
    for number in range(24):
        Chat(f"B{number}").say("Hello")

    live, canary = canary_figures(current_rollout())

    assert live["sessions"] + canary["sessions"] == 24
    assert live["troubled"] == 0 < canary["troubled"]
