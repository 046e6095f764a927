import pytest

from conversations import turns
from conversations.engines.llm import engine
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from tests.factories import days_ago, make_order
from tools.models import Shop

PARCEL = {"carrier": "SF", "tracking_number": "SF1234567"}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(engine, "FIRST_PAUSE", 0.002)


@pytest.fixture
def order(shop):
    """A1001: a kettle for 100.00, on its way."""
    events = [{"at": days_ago(1).isoformat(), "text": "Left the Hangzhou depot"}]
    return make_order("A1001", status="shipped", shipments=[PARCEL | {"events": events}])


@pytest.fixture(params=["json", "sse"])
def ask(request, transactional_db, chat):
    """Asks over each interface in turn. `deltas` holds all the text that the buyer ever saw."""

    def ask(question):
        if request.param == "json":
            reply = chat.say(question)
            return reply | {"deltas": reply["answer"]}
        events = chat.stream(question)
        deltas = "".join(data["delta"] for name, data in events if name == "text")
        return events[-1][1] | {"deltas": deltas}

    return ask


@pytest.fixture
def sandbox_turn(shop):
    """Runs a turn as an eval does, in a shop that is not the live one."""
    sandbox = Shop.objects.create(pk="sandbox")

    def run(question, release=None):
        request = ChatRequest(question=question)
        turn = accept_message(shop=sandbox, sender=Sender("B1"), request=request)
        return turns.finish(turn, release=release)

    return run
