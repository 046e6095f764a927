"""With one slot and no end to their patience, two turns meet only if the first gives it up."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest
from django.db import connections

from conversations import turns
from conversations.models import Turn
from tests.chat import Chat
from tests.model_server import calls
from tools.registry import TOOLS, ToolArgs, tool
from tools.results import ToolResult
from tools.semaphore import FairSemaphore

pytestmark = pytest.mark.django_db(transaction=True)

PATHS = ["/api/chat", "/api/chat/stream"]


@pytest.fixture(autouse=True)
def one_slot(monkeypatch, shop):
    monkeypatch.setattr("tools.pacing._slots", FairSemaphore(1))
    monkeypatch.setattr("tools.semaphore.PATIENCE_SECONDS", 600)


@pytest.fixture
def ask():
    def send(buyer, path):
        try:
            return Chat(buyer).post(path, question="Hello").getvalue().decode()
        finally:
            connections.close_all()

    with ThreadPoolExecutor() as pool:
        yield lambda buyer, path="/api/chat": pool.submit(send, buyer, path)


@pytest.fixture
def stuck_turn(ask, monkeypatch):
    """Holds the slot until the event that this returns is set."""
    has_slot, may_end, save = Event(), Event(), turns.save_turn

    def save_slowly(situation, answer):
        if situation.ctx.buyer_id == "stuck":
            has_slot.set()
            may_end.wait(30)
        return save(situation, answer)

    monkeypatch.setattr(turns, "save_turn", save_slowly)
    ask("stuck")
    assert has_slot.wait(30)
    yield may_end
    may_end.set()


@pytest.mark.parametrize("path", PATHS)
def test_turns_wait_for_the_model_together(ask, model, path):
    both = Barrier(2, timeout=30)

    def reply(request):
        both.wait()
        return "Welcome."

    model.always(reply)

    replies = [ask(buyer, path) for buyer in ("B1", "B2")]

    assert all('"Welcome."' in reply.result(60) for reply in replies)


def test_turns_wait_for_the_shops_own_tool_together(ask, model):
    both = Barrier(2, timeout=30)

    @tool(args=ToolArgs, timeout=30)
    def opening_hours(ctx, args):
        """Say when the shop is open."""
        return ToolResult({"place": both.wait()})

    def reply(request):
        return "Welcome." if request["messages"][-1]["role"] == "tool" else calls("opening_hours")

    model.always(reply)
    try:
        for answer in [ask("B1"), ask("B2")]:
            answer.result(60)
    finally:
        del TOOLS["opening_hours"]

    assert list(Turn.objects.values_list("tools", "errors")) == [(" opening_hours ", "")] * 2


def test_only_turns_wait_for_a_slot(stuck_turn, ask, admin_client):
    behind = ask("B1")

    assert [admin_client.get(path).status_code for path in ("/healthz", "/admin/")] == [200, 200]
    assert Turn.objects.count() == 1
    stuck_turn.set()
    assert "final_answer" in behind.result(60)


def test_a_stuck_turn_shuts_nobody_out(stuck_turn, ask, monkeypatch):
    monkeypatch.setattr("tools.semaphore.PATIENCE_SECONDS", 0.01)

    assert "final_answer" in ask("B1").result(20)
