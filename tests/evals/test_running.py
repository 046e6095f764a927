import csv
import json
from datetime import timedelta
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_q.models import OrmQ

from conversations.models import Session, TokenCount, Turn
from conversations.rollouts import current_rollout
from evals import reports, runner, tasks
from evals.comparison import Comparison, compare
from evals.models import Run
from evals.playground import open_playground
from evals.sandbox import close_sandbox, say
from policies.publishing import publish
from policies.rules import Rules
from shopagent_site.models import Incident
from shopagent_site.monitoring import incidents
from tests.chat import Chat
from tests.evals.suite import BAD, GOOD, LOOKUP, REFUND, make_suite, run_suite
from tests.factories import STAFF, later
from tests.model_server import error
from tools.models import Order, OutboundEvent, Refund, Shop, ShopOwned, Ticket

pytestmark = pytest.mark.usefixtures("order")


def start(*suite_tasks):
    suite, release = make_suite(*suite_tasks), current_rollout().live
    return runner.start_run(suite=suite, release=release, repeat=1, actor=STAFF)


def work_off_the_queue():
    while queued := OrmQ.objects.filter(key="slow").order_by("pk").first():
        queued.delete()
        tasks.advance_run(*queued.task["args"])


def busy_sandbox():
    sandbox = open_playground(order_id="A1")
    for text in [*REFUND["turns"], "I want to talk to a human."]:
        say(sandbox=sandbox, text=text, release=current_rollout().live)
    return sandbox


def test_a_sandbox_pays_nothing_and_shows_nowhere(api, settings):
    settings.SHOPAGENT_PAYOUT = "webhook"
    publish(rules=Rules(keep_below=1000))

    shop = busy_sandbox().shop

    assert (Refund.objects.of(shop).get().status, Ticket.objects.of(shop).count()) == (
        "approved",
        1,
    )
    assert not [model for model in (Refund, Ticket, Session, Turn, OrmQ) if model.objects.exists()]
    assert Order.objects.get().reserved == 0
    assert api.get("/api/refunds").json()["results"] == []


def test_a_run_leaves_no_sandbox_and_spends_no_live_budget(model):
    model.always(GOOD)

    run = run_suite(make_suite(LOOKUP))

    owned = [each for each in apps.get_models() if issubclass(each, ShopOwned)]
    assert not [each for each in owned if each._base_manager.exclude(shop="live").exists()]
    assert (Shop.objects.count(), TokenCount.objects.count()) == (1, 0)
    assert run.attempts.get().traces[0][-1]["answer"] == GOOD


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's query plans.")
def test_deleting_a_sandbox_scans_no_table():
    sandbox = busy_sandbox()

    with CaptureQueriesContext(connection) as queries:
        close_sandbox(sandbox)

    explain = connection.connection.execute
    plans = [row[-1] for query in queries for row in explain(f"EXPLAIN QUERY PLAN {query['sql']}")]
    assert [plan for plan in plans if plan.startswith("SCAN")] == []


def test_an_abandoned_sandbox_is_swept_away():
    busy_sandbox()
    tasks.sweep()
    assert Shop.objects.count() == 2

    with later(days=1):
        tasks.sweep()

    assert Shop.objects.count() == 1


def test_the_clock_stands_at_the_tasks_time():
    suite = make_suite(REFUND)

    with later(days=60):
        assert run_suite(suite).summary["passed"] == 1


def test_a_run_goes_to_the_back_of_the_queue_between_slices(monkeypatch):
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    run = start(LOOKUP, REFUND)

    tasks.advance_run(run.pk, run.baton)

    assert (runner.progress(run), OrmQ.objects.count()) == ({"done": 1, "total": 2}, 2)


def test_a_run_resumes_after_its_worker_died_and_the_old_task_does_nothing():
    run = start(LOOKUP, REFUND)
    runner.advance(run)
    OrmQ.objects.all().delete()

    with later(minutes=5):
        tasks.sweep(), tasks.sweep()
        assert OrmQ.objects.count() == 1
        assert not runner.advance(run)
        work_off_the_queue()

    assert Run.objects.get().summary["passed"] == 2


def test_a_cancelled_run_stops():
    run = start(LOOKUP, REFUND)
    runner.advance(run)

    runner.cancel_run(run=run, actor=STAFF)
    work_off_the_queue()

    assert (Run.objects.get().status, runner.progress(run)["done"]) == ("cancelled", 1)


def test_a_run_whose_endpoint_has_gone_ends_with_the_reason(model, settings):
    start(LOOKUP)
    settings.AGENT_BASE_URL = ""

    work_off_the_queue()

    assert "another endpoint" in Run.objects.get().cancelled_because


def test_a_report_outlives_changes_to_its_suite():
    run = run_suite(make_suite(LOOKUP))
    before = reports.as_json(run)

    make_suite(LOOKUP | {"question": "Hello"}).delete()
    tasks.advance_run(run.pk, run.baton)

    assert reports.as_json(Run.objects.get()) == before
    assert before["suite_content"][0]["turns"] == [LOOKUP["question"]]
    assert before["policy_versions"]


def test_exports_are_masked_and_hold_no_formula():
    task = {"task_id": "=1+1", "question": "Hi, I am on 13912345678", "orders": []}
    run = run_suite(make_suite(task | {"expect_text": ["Call 13912345678"]}))

    text = "".join(reports.as_csv(run))

    assert next(csv.DictReader(StringIO(text)))["task_id"] == "'=1+1"
    assert "13912345678" not in text + json.dumps(reports.as_json(run))


def test_the_command_prints_one_json_document():
    make_suite(LOOKUP, REFUND, REFUND | {"task_id": "unchecked", "draft": True})
    out, err = StringIO(), StringIO()

    call_command("run_evals", "--json", repeat=2, fail_under=1, stdout=out, stderr=err)

    figures = json.loads(out.getvalue())
    assert [figures[name] for name in ("tasks", "passed", "errors", "pass_k")] == [2, 4, 0, 1]
    assert "4/4 attempts" in err.getvalue()


def test_an_error_fails_the_threshold(model):
    model.script(error(401), GOOD)
    make_suite(LOOKUP)

    with pytest.raises(CommandError, match="ended in an error: 1"):
        call_command("run_evals", repeat=2, fail_under=0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"suite": "other"}, "these suites with --suite: main"),
        ({"repeat": 0}, "1 to 20 times"),
        ({"fail_under": 90}, "from 0 to 1"),
        ({"release": "r0"}, "no release r0"),
    ],
)
def test_bad_options_are_named(options, cause):
    make_suite(LOOKUP)

    with pytest.raises(CommandError, match=cause):
        call_command("run_evals", **options)


def test_a_comparison_sorts_tasks_by_what_changed(model):
    model.script(GOOD, BAD, GOOD, GOOD, BAD, GOOD, BAD, GOOD)
    same = [LOOKUP | {"task_id": name} for name in "abcd"]
    before = run_suite(make_suite(*same))
    after = run_suite(make_suite(same[2] | {"expect_text": "kettle"}))

    groups = vars(compare(before=before, after=after)).values()

    assert [[pair.name for pair in group] for group in groups] == [["a"], ["b"], ["c"], ["d"]]


@pytest.mark.parametrize(
    ("worse", "better", "noise"), [(0, 0, True), (5, 0, True), (6, 0, False), (9, 4, True)]
)
def test_a_difference_is_noise_unless_the_sign_test_says_otherwise(worse, better, noise):
    assert Comparison([None] * worse, [None] * better, [], []).within_noise == noise


def test_a_task_meets_the_policy_and_rules_of_the_runs_start():
    publish(documents={"a.md": "Welcome."}, effective_at=timezone.now() - timedelta(days=30))
    suite = make_suite(REFUND)

    with later(days=1):
        stricter = publish(rules=Rules(return_days=0))
        run = runner.create_run(suite=suite, release=current_rollout().live, repeat=1, actor=STAFF)
    with later(days=2):
        publish(rules=Rules())
        runner.advance(run)

    attempt = run.attempts.get()
    assert (attempt.verdict, attempt.policy_version) == ("failed", stricter.pk)


def test_a_sandbox_uses_up_no_live_buyers_rate(settings):
    settings.SHOPAGENT_CHAT_RATE = "2/min"

    sandbox = busy_sandbox()

    assert Chat(sandbox.buyer_id).post(question="Hello").status_code == 200


def test_a_sandbox_sends_no_event_and_raises_no_alert(settings):
    settings.SHOPAGENT_EVENTS_URL = "http://127.0.0.1/events"

    busy_sandbox()
    incidents.review()

    assert not [model for model in (OutboundEvent, Incident, OrmQ) if model.objects.exists()]
