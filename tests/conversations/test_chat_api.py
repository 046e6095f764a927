import json
from datetime import timedelta
from io import StringIO

import jwt
import pytest
from django.core.management import call_command
from django.test import Client

from conversations.identity import sign_buyer_token
from conversations.models import Turn
from tests.chat import Chat
from tests.factories import make_order
from tests.workers import run_queued_tasks

JSON = "application/json"

pytestmark = pytest.mark.usefixtures("shop")


def post(body, authorization="", path="/api/chat"):
    return Client().post(path, body, JSON, headers={"Authorization": authorization})


def test_a_reply_has_the_documented_fields(chat):
    make_order("A1001")
    reply = chat.say("Where is my parcel for order A1001?")
    assert (reply["finished"], reply["stop_reason"]) == (True, "final_answer")
    assert (reply["intent"], reply["engine"], reply["awaiting"]) == (
        "track_shipping",
        "builtin",
        None,
    )
    assert reply["tool_calls"][0]["arguments"] == {"order_id": "A1001"}
    assert reply["usage"] == {"model_calls": 0, "prompt_tokens": 0, "completion_tokens": 0}


@pytest.mark.parametrize("path", ["/api/chat", "/api/chat/stream"])
@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ("[]", 400),
        ("[" * 100_000, 400),
        (b'{"question": "\xff"}', 400),
        ('{"question": "\\ud800"}', 400),
        ('{"question": 1e99999999999999999999}', 400),
        ({}, 400),
        ({"question": " "}, 400),
        ({"question": "a\x00"}, 400),
        ({"question": ["a"]}, 400),
        ({"question": "a" * 2001}, 400),
        ({"question": "a", "confirm": "b"}, 400),
        ({"question": "a", "session_id": "s" * 65}, 400),
        ({"question": "a" * 3_000_000}, 413),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_gets_a_code_and_a_detail(path, body, status):
    response = post(body, path=path)
    assert (response.status_code, set(response.json())) == (status, {"code", "detail"})


def test_a_bad_token_is_401_and_never_a_guest(settings):
    secret = jwt.Key.load(settings.SHOPAGENT_BUYER_SECRET, "HS256")
    tokens = [
        "nonsense",
        sign_buyer_token("B1", timedelta(seconds=-1)),
        sign_buyer_token(""),
        jwt.encode({"sub": "B1"}, secret, "HS256"),
        jwt.encode({"sub": "B1", "exp": 2**32}, jwt.Key.load("x" * 32, "HS256"), "HS256"),
        jwt.encode({"sub": "B1", "exp": 2**32}, None, "none"),
    ]
    for authorization in [*(f"Bearer {token}" for token in tokens), "Bearer", "Basic YTpi"]:
        assert post({"question": "hi"}, authorization).status_code == 401


def test_a_token_that_has_worked_ends_with_its_time_or_its_secret(settings, time_machine):
    def status(token):
        return post({"question": "hi"}, f"Bearer {token}").status_code

    brief, lasting = (sign_buyer_token("B1", timedelta(minutes=minutes)) for minutes in (1, 60))
    assert [status(brief), status(lasting)] == [200, 200]

    time_machine.move_to(timedelta(minutes=2))
    assert [status(brief), status(lasting)] == [401, 200]

    settings.SHOPAGENT_BUYER_SECRET = "another" * 8
    assert status(lasting) == 401


@pytest.mark.parametrize("buyer", ["B2", ""])
def test_only_the_shops_server_can_name_the_buyer(api, buyer):
    make_order("A1001")
    body = {"question": "What is the status of order A1001?", "buyer_id": "B1"}
    assert api.post("/api/chat", body, JSON).json()["tool_calls"][0]["ok"]
    lookup = Chat(buyer).send(**body)["tool_calls"][0]
    assert (lookup["name"], lookup["ok"]) == ("get_order", False)


def test_a_session_id_is_scoped_to_its_buyer():
    Chat("B1", "shared").say("my secret")
    other = Chat("B2", "shared")
    assert other.client.get("/api/sessions/shared/messages").status_code == 404
    other.say("hello")
    assert "my secret" not in [message["text"] for message in other.messages()]


def test_a_guest_cannot_choose_or_enter_a_session(chat):
    chat.say("hello")
    for session_id in ("mine", chat.session_id):
        assert Chat("", session_id).post(question="hello").status_code == 404


@pytest.mark.parametrize("session_id", ["s", None])
def test_a_resend_gets_the_stored_reply(session_id):
    first, again = (Chat("B1", session_id).say("hello", message_id="m1") for _ in range(2))
    assert first == again
    assert Turn.objects.count() == 1


def test_guests_who_share_an_address_and_a_message_id_do_not_share_a_session():
    assert len({Chat("").say("hello", message_id="1")["session_id"] for _ in range(2)}) == 2


def test_the_rate_limit_is_per_buyer_and_spares_resends(chat, settings):
    settings.SHOPAGENT_CHAT_RATE = "2/min"
    chat.say("one"), chat.say("two", message_id="m2")
    refused = chat.post(question="three")
    assert (refused.status_code, refused.json()["code"]) == (429, "throttled")
    assert 0 < int(refused["Retry-After"]) <= 60
    assert chat.post(question="two", message_id="m2").status_code == 200
    assert Chat("B2").post(question="one").status_code == 200


def test_a_background_turn_is_answered_once_by_a_worker(chat):
    assert chat.post(question="hello", background=True, session_id="s").status_code == 202
    chat.session_id = "s"
    assert [message["role"] for message in chat.messages()] == ["buyer"]
    run_queued_tasks(times=2)
    assert [message["role"] for message in chat.messages()] == ["buyer", "agent"]


def test_a_stream_reports_tools_then_text_then_the_reply(transactional_db, chat):
    make_order("A1001")
    events = chat.stream("What is the status of order A1001?")
    assert list(dict(events)) == ["tool_start", "tool_end", "text", "final"]
    assert "".join(data.get("delta", "") for _, data in events) == events[-1][1]["answer"]


def test_a_stream_cannot_be_buffered_by_a_proxy(transactional_db, chat):
    headers = {"Accept": "text/event-stream"}
    response = chat.client.post("/api/chat/stream", {"question": "hi"}, JSON, headers=headers)
    assert b"".join(response.streaming_content).startswith(b": keep-alive")
    assert response["X-Accel-Buffering"] == "no"
    assert "no-cache" in response["Cache-Control"]


def test_a_trace_is_masked_before_it_is_stored(chat, api):
    reply = chat.say("I want a human. Call 13812345678 or write to wen@example.com")
    stored = json.dumps(Turn.objects.get().trace.steps)
    trace = api.get(f"/api/traces/{reply['trace_id']}").json()
    (ticket,) = api.get("/api/tickets").json()["results"]
    assert [step["type"] for step in trace["steps"]] == ["user_message", "tool_call", "run_end"]
    assert ticket["session_id"] == chat.session_id
    assert not any(text in stored + ticket["summary"] for text in ("13812345678", "wen@example"))


def test_if_masking_fails_nothing_of_the_trace_is_written(chat, monkeypatch):
    monkeypatch.setattr("conversations.tracing.mask", lambda *_, **__: 1 / 0)
    assert chat.say("call 13812345678")["answer"]
    assert "138" not in json.dumps(Turn.objects.get().trace.steps)


def test_the_chat_command_prints_one_json_document():
    make_order("A1001")
    output = StringIO()
    call_command("chat", buyer="B1", question="订单A1001到哪了", json=True, stdout=output)
    assert json.loads(output.getvalue())["language"] == "zh"
