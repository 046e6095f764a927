import json
from io import BytesIO

from conversations.rollouts import current_rollout
from evals import runner
from evals.models import Suite
from evals.suites import import_tasks
from tests.factories import STAFF

LOOKUP = {
    "task_id": "lookup",
    "question": "What is the status of order A1?",
    "expect_tools": ["get_order"],
    "expect_arguments": {"get_order": {"order_id": "A1"}},
}
REFUND = {
    "task_id": "refund",
    "turns": ["Refund order A1 please, I changed my mind.", "yes"],
    "expect_tools": ["create_refund"],
    "expect_state": {"refunds": [{"order_id": "A1", "amount": "100"}]},
}
# A model's replies to LOOKUP.
GOOD, BAD = "Your kettle was delivered.", "Thank you."


def lines(*tasks):
    return "".join(json.dumps(task, ensure_ascii=False) + "\n" for task in tasks).encode()


def make_suite(*tasks, name="main"):
    import_tasks(file=BytesIO(lines(*tasks)), suite_name=name)
    return Suite.objects.get(name=name)


def run_suite(suite, *, release=None, repeat=1):
    release = release or current_rollout().live
    run = runner.create_run(suite=suite, release=release, repeat=repeat, actor=STAFF)
    while runner.advance(run):
        pass
    run.refresh_from_db()
    return run


def failed_checks(task):
    """Run one task once."""
    attempt = run_suite(make_suite(task)).attempts.get()
    return [check["name"] for check in attempt.checks if not check["ok"]]
