"""A turn that waits, for a slot or for the model, holds none of the pool's connections."""

import pytest
from django.db import OperationalError, connection

from conversations import evidence
from conversations.engines.llm.completion import Completion
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.turns import run_turn
from tests.factories import make_order
from tools import pacing
from tools.models import Shop

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("shop")]

# The first sentence is checked against the ledger while the second is still arriving.
CLAIM = "Your refund has been approved. " + "Thank you for waiting. " * 5


@pytest.fixture(autouse=True)
def pooled(transactional_db, monkeypatch):
    connection.close()
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "pool", {"min_size": 1, "max_size": 2})
    yield
    connection.close()
    connection.close_pool()


def note_connection(monkeypatch, owner, name):
    """Whether a connection is held, at each call of a method."""
    held, method = [], getattr(owner, name)

    def noting(*args, **kwargs):
        held.append(connection.connection is not None)
        return method(*args, **kwargs)

    monkeypatch.setattr(owner, name, noting)
    return held


def test_checking_an_api_key_keeps_none_in_the_queue_for_a_slot(api, monkeypatch):
    held = note_connection(monkeypatch, pacing._slots, "enter")

    api.post("/api/chat", {"buyer_id": "B1", "question": "Hello"}, content_type="application/json")

    assert held[0] is False


def streamed_turn():
    request = ChatRequest(question="Hello")
    turn = accept_message(shop=Shop.live(), sender=Sender("B1"), request=request)
    return run_turn(turn, stream=True)


def test_checking_a_sentence_keeps_none_for_the_rest_of_the_stream(model, monkeypatch):
    make_order()
    model.script(CLAIM, "Welcome.")
    held = note_connection(monkeypatch, Completion, "add")

    *_, last = streamed_turn()

    assert last.body["answer"] == "Welcome."
    assert not any(held)


def test_a_turn_that_fails_in_mid_stream_has_its_slot_back(model, monkeypatch):
    def fail(ctx):
        raise OperationalError

    monkeypatch.setattr(evidence, "_records", fail)
    model.script(CLAIM)

    with pacing.paced():
        *_, last = streamed_turn()
        assert (last.body["stop_reason"], pacing._thread.has_slot) == ("model_error", True)
