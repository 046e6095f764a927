import socket
import threading
import time
from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone

from conversations.engines.llm import breaker, transport
from conversations.engines.llm.providers import preset_parameters
from tests.chat import trace_steps
from tests.factories import make_order
from tests.model_server import (
    HANGS,
    HANGS_UP,
    KEY,
    Raw,
    calls,
    delta,
    error,
    events,
    http,
    keeps_alive,
)
from tests.servers import free_port
from tools.models import Refund, Ticket

WHERE = "Where is my parcel for order A1001?"
DEADLINE = 0.3


def kinds(reply):
    return [step["kind"] for step in trace_steps(reply, "llm_error")]


def assert_builtin_tracked_the_parcel(reply):
    assert (reply["engine"], reply["stop_reason"]) == ("builtin", "model_error")
    assert "SF1234567" in reply["answer"]


@pytest.mark.parametrize(
    "stalling",
    [
        pytest.param(HANGS, id="silence"),
        pytest.param(Raw((b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"), drip=0.05), id="headers"),
        pytest.param(Raw((b"HTTP/1.1 200 OK\r\n\r\n", b" "), drip=0.05), id="body"),
        pytest.param(Raw((b"HTTP/1.1 429 Wait\r\n\r\n", b" "), drip=0.05), id="an error's body"),
        pytest.param(keeps_alive(), id="keep-alives"),
        pytest.param(keeps_alive(delta(content="One moment. Let me")), id="after some text"),
    ],
)
def test_nothing_extends_the_deadline(ask, model, order, settings, stalling):
    settings.AGENT_TIMEOUT = DEADLINE
    model.always(stalling)

    reply = ask(WHERE)

    assert_builtin_tracked_the_parcel(reply)
    [step] = trace_steps(reply, "llm_error")
    assert step["kind"] == "timeout"
    assert step["duration_ms"] < (DEADLINE + 1) * 1000


def test_the_deadline_binds_a_name_lookup(chat, model, order, settings, monkeypatch):
    def never_resolves(*args, **kwargs):
        model.stopped.wait()
        raise socket.gaierror

    settings.AGENT_TIMEOUT = DEADLINE
    monkeypatch.setattr(socket, "getaddrinfo", never_resolves)

    assert kinds(chat.say(WHERE)) == ["timeout"]


def test_the_deadline_binds_a_tls_handshake(chat, model, order, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.AGENT_BASE_URL = f"https://127.0.0.1:{silent.getsockname()[1]}/v1"
        settings.AGENT_TIMEOUT = DEADLINE

        assert kinds(chat.say(WHERE)) == ["timeout"]


def test_all_of_a_turns_calls_share_one_deadline(chat, model, settings):
    def slowly(request):
        time.sleep(DEADLINE * 0.4)
        return calls("list_orders", limit=len(model.requests))

    settings.AGENT_TIMEOUT = DEADLINE
    model.always(slowly)

    assert kinds(chat.say("Hello")) == ["timeout"]
    assert len(model.requests) <= 3


@pytest.mark.parametrize(
    ("garbage", "kind"),
    [
        (http(200, b"<html>Log in</html>", {"Content-Type": "text/html"}), "malformed"),
        (http(200, b"\xff\xfe\x00"), "malformed"),
        (http(200, b"[" * 100_000), "malformed"),
        (http(200, b"no", {"Content-Encoding": "gzip"}), "malformed"),
        (http(200, None), "malformed"),
        (http(200, {"choices": []}), "malformed"),
        (http(200, {"choices": [{"message": {"content": 7, "tool_calls": "x"}}]}), "malformed"),
        (http(200, {"error": {"message": "Overloaded."}}), "server"),
        (http(502, b"<html>Bad gateway</html>"), "server"),
        (http(503, [{"error": {"code": 503, "message": "Overloaded."}}]), "server"),
        (events("{not json"), "malformed"),
        (events({"error": {"message": "Overloaded."}}), "server"),
        (events(delta(role="assistant")), "ended_early"),
        (events(delta(role="assistant"), end=False), "connection"),
        (Raw((b"SSH-2.0\r\n\r\n",), hang_up=True), "connection"),
        (HANGS_UP, "connection"),
    ],
)
def test_garbage_is_tried_three_times_and_then_the_builtin_engine_answers(
    chat, model, order, monkeypatch, garbage, kind
):
    # With a single connection, one that a failure kept would stall the retry.
    monkeypatch.setattr(transport, "MAX_CALLS_AT_ONCE", 1)
    model.always(garbage)

    reply = chat.say(WHERE)

    assert_builtin_tracked_the_parcel(reply)
    assert kinds(reply) == [kind] * 3


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (error(400, "Context too long.", type="exceed_context_size_error"), "rejected"),
        (error(400, code="Arrearage"), "billing"),
        (error(401), "key"),
        (error(402), "billing"),
        (error(404), "not_found"),
        (http(307, b"", {"Location": "/elsewhere/v1/chat/completions"}), "not_found"),
        (error(429, type="insufficient_quota"), "billing"),
        (error(429, code="project_spend_limit_exceeded"), "billing"),
        (error(429, headers={"Retry-After": 20}), "rate_limit"),
        (events(*[delta(content="word " * 100)] * 20, delta("stop")), "cut_off"),
    ],
)
def test_what_a_retry_cannot_mend_is_not_retried(chat, model, order, refusal, kind):
    model.script(refusal)

    reply = chat.say(WHERE)

    assert_builtin_tracked_the_parcel(reply)
    assert kinds(reply) == [kind]


def test_a_response_without_an_end_is_dropped(chat, model, order, monkeypatch):
    monkeypatch.setattr(transport, "MAX_RESPONSE_BYTES", 100_000)
    model.script(Raw((b"HTTP/1.1 200 OK\r\n\r\n", b" " * 10_000), drip=0))

    assert kinds(chat.say(WHERE)) == ["cut_off"]


def test_a_retry_that_succeeds_is_the_answer(ask, model):
    model.script(HANGS_UP, error(500), "Happy to help.")

    reply = ask("Hello")

    assert (reply["deltas"], reply["usage"]["model_calls"]) == ("Happy to help.", 3)


@pytest.mark.parametrize("headers", [{"Retry-After": "0.1"}, {"retry-after-ms": 100}])
def test_a_retry_waits_as_long_as_it_is_told(chat, model, headers):
    model.script(error(429, headers=headers, code="rate_limit_exceeded"), "Happy to help.")

    reply = chat.say("Hello")

    [refused], [answered] = trace_steps(reply, "llm_error"), trace_steps(reply, "llm_call")
    assert answered["at_ms"] - refused["at_ms"] >= 100


def test_a_wait_until_a_date_past_the_deadline_is_not_begun(chat, model, settings):
    settings.AGENT_TIMEOUT = 2
    until = format_datetime(timezone.now() + timedelta(seconds=4))
    model.script(error(429, headers={"Retry-After": until}))

    assert kinds(chat.say("Hello")) == ["rate_limit"]


def test_qwens_quota_is_a_rate_limit(chat, model, settings):
    settings.AGENT_PARAMETERS = preset_parameters("qwen")
    model.script(error(429, code="insufficient_quota"), "Happy to help.")

    assert chat.say("Hello")["engine"] == "llm"


def test_a_stream_that_ends_early_is_taken_back(transactional_db, chat, model, order):
    model.script(events(delta(content="Thanks for asking. Your parcel ")))

    sent = chat.stream(WHERE)

    assert [name for name, _ in sent if name in ("text", "reset")][:3] == ["text", "reset", "text"]
    assert_builtin_tracked_the_parcel(sent[-1][1])


def test_text_reaches_the_buyer_while_the_model_is_still_writing(transactional_db, chat, model):
    model.script(keeps_alive(delta(content="Thanks for asking. Your parcel ")))

    frames = iter(chat.post("/api/chat/stream", question="Hello").streaming_content)
    first = next(frame for frame in frames if frame.startswith(b"event: text"))
    model.stopped.set()

    assert b"Thanks for asking." in first
    assert b'"model_error"' in list(frames)[-1]


def test_an_empty_reply_gets_the_builtin_answer(ask, model, order):
    model.script("  \n")

    reply = ask(WHERE)

    assert reply["stop_reason"] == "empty_answer"
    assert "SF1234567" in reply["answer"]


def test_a_key_that_the_provider_quotes_is_written_nowhere(chat, model, caplog):
    model.script(error(401, f"Incorrect API key provided: {KEY}"))

    [step] = trace_steps(chat.say("Hello"), "llm_error")

    assert "Incorrect API key" in step["message"]
    assert KEY not in step["message"] + caplog.text
    assert [record.levelname for record in caplog.records] == ["ERROR"]


def test_a_refund_goes_through_with_the_provider_down(chat, model, settings):
    settings.AGENT_BASE_URL = f"http://127.0.0.1:{free_port()}/v1"
    make_order("A1001")

    chat.confirm(chat.say("I want to return order A1001, I changed my mind")["proposal"])

    assert [refund.amount for refund in Refund.objects.all()] == [100_00]


def test_the_fallback_neither_repeats_nor_hides_what_a_tool_did(ask, model):
    model.script(calls("handoff_to_human", summary="Wants a person."), error(401))

    reply = ask("Hello")

    assert (reply["awaiting"], len(reply["tool_calls"])) == ("staff", 1)
    assert str(Ticket.objects.get().pk) in reply["answer"]


def trip_the_breaker(ask, model, failure=None):
    for _ in range(breaker.FAILURES_TO_OPEN):
        model.script(failure or error(401))
        ask("Hello")


def test_after_five_failed_turns_the_model_is_left_alone(chat, model, order):
    trip_the_breaker(chat.say, model)

    reply = chat.say(WHERE)

    assert (reply["engine"], reply["finished"], len(model.requests)) == ("builtin", True, 5)
    assert [step["guard"] for step in trace_steps(reply, "guard")] == ["breaker"]


def test_after_a_rest_the_model_is_tried_and_taken_back(chat, model, monkeypatch):
    trip_the_breaker(chat.say, model)
    model.always("Happy to help.")

    with monkeypatch.context() as patch:
        patch.setattr(breaker, "REST_SECONDS", 0)
        assert chat.say("Hello")["engine"] == "llm"
    assert chat.say("Hello")["engine"] == "llm"


def test_only_one_turn_tries_a_model_that_is_down(monkeypatch):
    tripped, allowed = breaker.Breaker(), []
    for _ in range(breaker.FAILURES_TO_OPEN):
        tripped.record(failed=True)
    later = time.monotonic() + breaker.REST_SECONDS
    monkeypatch.setattr(time, "monotonic", lambda: later)
    threads = [threading.Thread(target=lambda: allowed.append(tripped.allows())) for _ in range(8)]

    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert sorted(allowed) == [False] * 7 + [True]


def test_messages_that_the_provider_rejects_do_not_shut_it_off_for_others(chat, model):
    trip_the_breaker(chat.say, model, error(400, code="data_inspection_failed"))
    model.script("Happy to help.")

    assert chat.say("Hello")["engine"] == "llm"


def test_an_eval_that_meets_the_rate_limit_leaves_live_chat_alone(sandbox_turn, chat, model):
    trip_the_breaker(sandbox_turn, model, error(429, headers={"Retry-After": 60}))
    model.script("Happy to help.")

    assert chat.say("Hello")["engine"] == "llm"


def test_an_eval_gets_the_model_or_an_error_and_never_the_fallback(sandbox_turn, chat, model):
    trip_the_breaker(chat.say, model)
    model.script(error(401))

    reply = sandbox_turn("Hello")

    assert (reply["engine"], reply["stop_reason"]) == ("llm", "model_error")


def test_a_kept_connection_that_the_server_has_closed_is_no_failure(chat, model):
    model.script(calls("list_orders"), HANGS_UP, "You have no orders yet.")

    reply = chat.say("Hello")

    assert (reply["usage"]["model_calls"], trace_steps(reply, "llm_error")) == (2, [])
