from threading import BoundedSemaphore, Event

import pytest

from conversations import turns
from conversations.models import Turn
from tests.chat import Chat
from tests.servers import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def room_for_one_turn(monkeypatch):
    monkeypatch.setattr("conversations.api.capacity._places", BoundedSemaphore(1))


def test_a_full_server_refuses_messages_and_serves_the_rest(chat, admin_client, monkeypatch):
    may_end, save = Event(), turns.save_turn
    monkeypatch.setattr(turns, "save_turn", lambda *turn: may_end.wait(30) and save(*turn))
    # The client goes, but its turn runs on and keeps its place.
    chat.post("/api/chat/stream", question="Hello").close()

    for path in ("/api/chat", "/api/chat/stream"):
        refusal = Chat("B2").post(path, question="Hello")
        assert (refusal.status_code, refusal.json()["code"]) == (503, "busy")
        assert refusal["Retry-After"] == "2"
    assert Turn.objects.count() == 1
    assert [admin_client.get(path).status_code for path in ("/healthz", "/admin/")] == [200, 200]

    may_end.set()
    wait_until(lambda: Chat("B2").post(question="Hello").status_code == 200)


def test_answered_and_refused_messages_give_up_their_place(chat):
    chat.say("Hello")
    assert chat.post(confirm="no-such-proposal").status_code == 404

    assert chat.post(question="Hello").status_code == 200
