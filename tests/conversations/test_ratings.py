import pytest

from conversations.models import Turn
from tests.admin.staff import Staff
from tests.chat import Chat


def rate(chat, reply_id, rating):
    body = {"reply_id": reply_id, "rating": rating}
    return chat.client.post(f"/api/sessions/{chat.session_id}/ratings", body, "application/json")


@pytest.mark.parametrize("buyer", ["B1", None])
def test_the_latest_rating_stands(shop, buyer):
    chat = Chat(buyer)
    reply_id = chat.say("Hello")["reply_id"]
    for rating in ("up", "down", None):
        assert rate(chat, reply_id, rating).status_code == 200
        assert chat.messages()[-1]["rating"] == rating


def test_only_a_reply_of_ones_own_can_be_rated(chat):
    reply_id, other = chat.say("Hello")["reply_id"], Chat("B2")
    other.say("Hello")

    assert rate(other, reply_id, "down").status_code == 404
    assert rate(Chat("B2", chat.session_id), reply_id, "down").status_code == 404
    assert rate(chat, chat.messages()[0]["id"], "down").status_code == 404
    assert rate(chat, reply_id, "five stars").status_code == 400
    assert not Turn.objects.exclude(rating="").exists()


def test_staff_filter_turns_by_rating(chat):
    chat.say("Hello")
    reply = chat.say("Thanks")
    rate(chat, reply["reply_id"], "down")

    found = Staff.who_may("view_turn").rows("conversations/turn", rating="down")
    assert [str(turn) for turn in found] == [reply["trace_id"]]
