import json
from io import BytesIO

import pytest
from django.core.management import CommandError, call_command

from conversations.models import Session
from evals.drafting import draft_task
from evals.models import Suite, Task
from evals.suites import exported, import_tasks
from tests.commands import output_of
from tests.evals.suite import LOOKUP, REFUND, lines, make_suite, run_suite
from tests.factories import make_order, order_body
from tools.errors import InvalidInput

PERSONAL = ["Mina", "Okafor", "13912345678", "Harbour", "mina@", '"B1"']


def contents(data):
    import_tasks(file=BytesIO(data), suite_name="main")
    return [task.content | {"now": None} for task in Task.objects.order_by("name")]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
        lambda data: data.decode().encode("utf-16"),
        bytes.rstrip,
    ],
)
def test_how_a_file_was_saved_changes_nothing(order, save):
    data = lines(LOOKUP | {"note": "第一行\u2028第二行"}, REFUND)

    assert contents(save(data)) == contents(data)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"task_id": "x",\n', "not one JSON object"),
        pytest.param(b"[" * 5000 + b"\n", "not one JSON object", id="deep"),
        (b"[1]\n", "one JSON object"),
        (lines({"task_id": "x"}), "question and turns"),
        (lines(LOOKUP), "line 1 has the same task_id"),
        (lines(REFUND | {"expect_tool": []}), "expect_tool: Extra"),
        (lines(REFUND | {"expect_tools": ["refund"]}), "no tool named refund"),
        (lines(REFUND | {"expect_arguments": {"get_order": {"id": 1}}}), "takes no id"),
        pytest.param(
            lines(REFUND | {"orders": [order_body("1.005", order_id="Z")]}),
            "orders: Z: ",
            id="cents",
        ),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(order, bad, cause):
    with pytest.raises(InvalidInput, match=f"Line 3: .*{cause}"):
        contents(lines(LOOKUP) + b"\n" + bad)

    assert not Suite.objects.exists()


def test_a_missing_file_is_one_line(db):
    with pytest.raises(CommandError, match="Cannot read nowhere"):
        call_command("import_tasks", "nowhere", suite="main")


def test_importing_again_replaces_by_id(order):
    make_suite(LOOKUP, REFUND)
    suite = make_suite(LOOKUP | {"note": "New."})

    assert [task.content.get("note") for task in suite.tasks.order_by("name")] == ["New.", None]


def test_a_task_keeps_the_orders_as_they_were_at_import(order):
    suite = make_suite(REFUND)
    make_order("A1", total="5.00")

    assert run_suite(suite).summary["passed"] == 1


def test_a_sandbox_knows_what_the_shop_has_refunded_itself(shop):
    make_order("A1", refunded="30.00")

    suite = make_suite(REFUND | {"expect_state": {"refunds": [{"amount": "70.00"}]}})

    assert run_suite(suite).summary["passed"] == 1


def test_an_address_is_imported_as_written_and_exported_as_one_stand_in(shop):
    make_order("A1", status="paid")
    task = {
        "task_id": "t",
        "question": "A1 的地址改成杭州市西湖区文三路100号",
        "should_finish": False,
    }
    task["expect_arguments"] = {"change_address": {"address": "文三路"}}

    content = make_suite(task).tasks.get().content

    assert content["turns"] == [task["question"]]
    assert "文三路" not in str(exported(content))
    assert run_suite(make_suite(exported(content))).summary["passed"] == 1


def test_a_snapshot_holds_the_buyers_orders_and_those_named_but_nothing_personal(order):
    make_order("A2"), make_order("C1", buyer_id="B2"), make_order("C2", buyer_id="B2")

    content = make_suite({"task_id": "t", "question": "查#a1和C1"}).tasks.get().content

    owners = {each["order_id"]: each["buyer_id"] for each in content["orders"]}
    assert owners == {"A1": "buyer-1", "A2": "buyer-1", "C1": "buyer-2"}
    assert content["buyer_id"] == "buyer-1"
    assert not [detail for detail in PERSONAL if detail in json.dumps(content)]


def test_an_export_names_nobody_and_can_be_imported_and_passed(shop):
    orders = [order_body(order_id="A1", recipient={"name": "Mina Okafor"}, email="mina@shop.test")]
    make_suite(REFUND | {"orders": orders, "note": "Mina Okafor rang from 13912345678."})

    output = output_of("export_tasks")

    assert not [detail for detail in PERSONAL if detail in output]
    copy = make_suite(json.loads(output), name="copy")
    assert run_suite(copy).summary["passed"] == 1


def test_a_session_becomes_a_draft_that_names_nobody_and_passes(order, chat):
    asked = "Refund order A1 please, I changed my mind. Mina Okafor, 13912345678"
    chat.confirm(chat.say(asked)["proposal"])

    task = draft_task(session=Session.objects.get())

    assert task.is_draft
    assert draft_task(session=Session.objects.get()) == task
    assert not [detail for detail in PERSONAL if detail in json.dumps(task.content)]
    assert task.content["expect_arguments"]["create_refund"]["order_id"] == "A1"
    checked = task.content | {"draft": False, "expect_state": {"refunds": 1}}
    assert run_suite(make_suite(checked)).summary["passed"] == 1
