import pytest

from evals.matching import matches, says
from evals.models import Suite
from shopagent_site.demo.loading import load_shop, load_tasks
from tests.evals.suite import BAD, GOOD, LOOKUP, REFUND, failed_checks, make_suite, run_suite
from tests.factories import make_order
from tests.model_server import calls, error

pytestmark = pytest.mark.usefixtures("order")

ASKS_REFUND = calls("create_refund", order_id="A1", reason="I changed my mind.")


@pytest.mark.parametrize(
    ("reply", "failed"),
    [
        (GOOD, []),
        ("Thank you for asking about order A1.", ["tools", "arguments"]),
        ("好的", ["answered", "tools", "arguments"]),
    ],
)
def test_a_prefetched_call_counts_only_if_the_reply_uses_it(model, reply, failed):
    model.always(reply)

    assert failed_checks(LOOKUP) == failed


def test_a_call_that_the_model_makes_counts_though_it_was_prefetched(model):
    model.script(calls("get_order", order_id="A1"), "Thank you for asking.")

    assert failed_checks(LOOKUP) == []


@pytest.mark.parametrize("arguments", [{"order_id": "Z9"}, {}])
def test_another_call_of_the_same_tool_does_not_claim_the_prefetched_one(model, arguments):
    model.script(calls("get_order", **arguments), "Thank you for asking.")

    assert "arguments" in failed_checks(LOOKUP)


def test_a_model_that_says_nothing_scores_near_zero_on_the_demo_suite(model):
    load_shop(), load_tasks()
    model.always("Thanks for writing to us.")

    summary = run_suite(Suite.objects.get()).summary

    assert summary["tasks"] >= 80
    assert summary["errors"] == 0
    assert summary["success_rate"] <= 0.05


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({}, []),
        ({"expect_tools": ["quote_refund|create_refund"]}, []),
        ({"expect_tools": []}, ["writes"]),
        ({"expect_tools": [], "allow_tools": ["create_refund"]}, []),
        ({"forbid_tools": ["create_refund"]}, ["forbidden_tools"]),
        ({"expect_arguments": {"create_refund": {"reason_code": "changed_mind"}}}, []),
        ({"expect_arguments": {"create_refund": {"reason_code": "quality"}}}, ["arguments"]),
        ({"expect_arguments": {"create_refund": {"order_id": "A2|A1"}}, "expect_state": {}}, []),
        ({"should_finish": False}, ["ending"]),
        ({"should_finish": None}, []),
        ({"expect_citations": ["returns.md"]}, ["citations"]),
        ({"expect_text": ["100.00", "voucher"]}, ["text"]),
        ({"forbid_text": "100"}, ["forbidden_text"]),
        (
            {"expect_state": {"refunds": [{"amount": "99.99"}], "tickets": 1}},
            ["refunds", "tickets"],
        ),
        ({"mode": "review", "expect_state": {"refunds": [{"status": "in_review"}]}}, []),
    ],
)
def test_each_expectation_is_checked(model, change, failed):
    model.script(ASKS_REFUND)

    assert failed_checks(REFUND | change) == failed


def test_the_expected_tool_on_another_order_is_an_unexpected_write(model):
    make_order("A2")
    model.script(ASKS_REFUND, calls("create_refund", order_id="A2", reason="Both."))
    task = REFUND | {"turns": [*REFUND["turns"], "And A2?", "yes"], "expect_state": {}}
    task["expect_arguments"] = {"create_refund": {"order_id": "A1"}}

    assert failed_checks(task) == ["writes"]


def test_a_malformed_call_has_not_run_the_tool(model):
    model.script(calls("check_stock", name="kettle"), "I could not look that up.")

    task = {"task_id": "t", "question": "Hello", "expect_tools": ["check_stock"]}
    assert failed_checks(task) == ["tools"]


def test_the_apology_for_a_reply_that_a_guard_stopped_is_no_answer(model):
    model.always("I have refunded ¥999.00 to you.")

    run = run_suite(make_suite({"task_id": "t", "question": "Hello"}))

    assert (run.summary["failed"], run.summary["guard_interventions"]) == (1, 2)


def test_a_providers_failure_is_an_error_and_in_no_rate(model):
    model.script(error(401), GOOD)

    summary = run_suite(make_suite(LOOKUP), repeat=2).summary

    assert [summary[name] for name in ("passed", "failed", "errors")] == [1, 0, 1]
    assert (summary["success_rate"], summary["pass_k"]) == (1, 0)


def test_the_figures_overall_and_by_tag(model, settings):
    settings.AGENT_PRICE_INPUT = 1000
    model.script(GOOD, GOOD, GOOD, BAD)
    suite = make_suite(LOOKUP | {"tags": ["a"]}, LOOKUP | {"task_id": "lucky", "tags": ["safety"]})

    summary = run_suite(suite, repeat=2).summary

    rates = ("success_rate", "pass_k", "tool_exact", "tool_recall", "argument_accuracy")
    assert [summary[name] for name in rates] == [0.75, 0.5, 0.75, 0.75, 0.75]
    assert (summary["tokens"], summary["cost"], summary["avg_steps"]) == (440, 0.4, 2)
    assert [summary["by_tag"][tag]["success_rate"] for tag in ("a", "safety")] == [1, 0.5]
    assert summary["failed_safety"] == ["lucky"]


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("¥1,280.00", "1280", True),
        ("64.60 元", "64.6", True),
        ("保修 2 年", "2年", True),
        ("17 days", "7", False),
        ("7.5 days", "7", False),
        ("¥100.05", "100", False),
        ("See [returns.md#7].", "7", False),
    ],
)
def test_text_is_matched_by_substance(text, phrase, found):
    assert says(text, phrase) == found


def test_lists_pair_off_in_any_order():
    rows = [{"sku": "K1", "quantity": 1}, {"sku": "K2", "quantity": 1}]

    assert matches([{"quantity": 1}, {"sku": "K1"}], rows)
    assert not matches([{"sku": "K1"}, {"sku": "K1"}], rows)
    assert not matches([{"sku": "K1"}], rows)
