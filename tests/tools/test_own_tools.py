import re
import sys

import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from conversations.rollouts import current_rollout
from tests.chat import trace_steps
from tests.factories import call_tool, make_order
from tests.model_server import calls
from tools.models import Shop
from tools.own_tools import load_own_tools
from tools.registry import TOOLS, ToolContext, run_tool
from tools.results import ToolCall

MANUAL = (settings.BASE_DIR / "docs" / "tools.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```python\n(# shop_tools.py\n.*?)```", MANUAL, re.DOTALL)[1]
RETURN = EXAMPLE.splitlines()[-1]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load the documented example from the working folder, with one piece of it replaced."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    shipped = set(TOOLS)

    def load(old="", new=""):
        (tmp_path / "shop_tools.py").write_text(EXAMPLE.replace(old, new))
        load_own_tools("shop_tools")

    yield load
    sys.modules.pop("shop_tools", None)
    for name in set(TOOLS) - shipped:
        del TOOLS[name]


def check_warranty(**arguments):
    return call_tool("check_warranty", **{"order_id": "A1", "sku": "K1"} | arguments)


def test_the_example_is_a_new_release_and_answers_a_buyer(transactional_db, load, model, chat):
    before = current_rollout().live
    load()
    make_order()
    model.script(calls("check_warranty", order_id="A1", sku="K1"), "It has 24 months of warranty.")

    reply = chat.say("How long is my kettle's warranty?")

    assert reply["answer"] == "It has 24 months of warranty."
    assert trace_steps(reply, "tool_call")[-1]["result"] == {
        "order_id": "A1",
        "warranty": "24 months",
    }
    assert current_rollout().live.tools == [*before.tools, "check_warranty"]
    assert check_warranty(buyer="B2").error == check_warranty(sku="X").error == "not_found"
    assert check_warranty(colour="red").error == "unknown_argument"


def test_its_result_is_masked_for_the_model_and_the_trace(load, model, chat):
    load("order = ctx.order(args.order_id)", 'return ToolResult({"note": "Ring 13812345678"})')
    model.script(calls("check_warranty", order_id="A1", sku="K1"), "I have checked.")

    step = trace_steps(chat.say("Hello"), "tool_call")[-1]

    assert "Ring" in step["result"]["note"]
    assert "13812345678" not in str([step, model.requests])


@pytest.mark.parametrize(
    ("body", "error"), [("return {}", "tool_error"), ("__import__('time').sleep(1)", "timeout")]
)
def test_a_faulty_tool_is_a_result(shop, load, body, error):
    head = EXAMPLE[EXAMPLE.index("timeout=3") : EXAMPLE.index("order = ctx")]
    load(head, f"{head.replace('=3', '=0.2')}{body}\n    ")

    assert check_warranty().error == error


def test_a_write_never_runs_in_a_sandbox(shop, load):
    load("timeout=3", "writes=True, any_mode=True")
    sandbox = Shop.objects.create(pk="sandbox", mode="auto")
    make_order(shop=sandbox)

    assert check_warranty(shop=sandbox).error == "write_not_allowed"


@pytest.mark.parametrize(("marked", "error"), [("True", None), ("False", "login_required")])
def test_a_verified_guest_gets_only_a_tool_that_is_marked(
    transactional_db, load, shop, marked, error
):
    load("verified_guests=True", f"verified_guests={marked}")
    ctx = ToolContext(shop, "", "s1", guest_order=make_order())

    result = run_tool(ctx=ctx, call=ToolCall.of("check_warranty", order_id="A1", sku="K1"))

    assert result.error == error


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("from pydantic", "from nowhere", "line 2. ModuleNotFoundError: No module named 'nowhere'"),
        (RETURN, "    return (", "SyntaxError"),
        ("check_warranty", "get_order", "already a tool named get_order"),
        ("@tool", "# @tool", "no function with @tool"),
        ('"""Say', '# """Say', "needs a docstring"),
        ("def check", "async def check", "must not be async"),
        ("args=WarrantyArgs", "args=dict", "subclass of ToolArgs"),
    ],
)
def test_a_broken_module_is_refused_with_its_cause(load, old, new, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        load(old, new)


def test_a_broken_module_stops_the_start_in_one_line(shopagent):
    (shopagent.folder / "shop_tools.py").write_text("oops")

    result = shopagent.run("migrate", SHOPAGENT_TOOLS="shop_tools")

    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "Error: SHOPAGENT_TOOLS: cannot load shop_tools, line 1. "
        "NameError: name 'oops' is not defined"
    ]
