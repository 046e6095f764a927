import json
from dataclasses import replace

import pytest
from django.core.exceptions import ImproperlyConfigured

from conversations.engines.llm import transport
from conversations.engines.llm.providers import PRESETS, preset_parameters, provider_at
from conversations.models import Release
from conversations.releases import configured_content
from shopagent_site.environment import model_parameters
from tests.chat import trace_steps
from tests.model_server import Reply, calls, delta, events, fragment, http
from tools.models import Proposal, Ticket

SIGNATURE = {"google": {"thought_signature": "c2ln"}}
ONE, TWO = '{"limit": 1}', '{"limit": 2}'


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"max_completion_tokens": 1024, "reasoning_effort": "none"}),
        ("deepseek", {"max_tokens": 1024, "thinking": {"type": "disabled"}}),
        ("qwen", {"max_tokens": 1024, "enable_thinking": False}),
        ("gemini", {"max_tokens": 4096}),
        ("ollama", {"max_tokens": 4096}),
        ("llama.cpp", {"max_tokens": 1024, "chat_template_kwargs": {"enable_thinking": False}}),
        ("vllm", {"max_tokens": 1024, "chat_template_kwargs": {"enable_thinking": False}}),
        ("generic", {"max_tokens": 1024}),
    ],
)
def test_a_preset_adds_its_fields_and_no_others(chat, model, settings, provider, fields):
    settings.AGENT_PARAMETERS = preset_parameters(provider)
    model.script("Happy to help.")

    chat.say("Hello")

    [request] = model.requests
    assert {
        k: request[k] for k in request.keys() - {"model", "messages", "tools", "stream"}
    } == fields


def test_a_preset_is_found_by_its_whole_host_name_or_its_port():
    [host] = PRESETS["deepseek"]["hosts"]

    assert provider_at(f"https://{host}/v1") == "deepseek"
    assert provider_at(f"https://{host}.invalid/v1") == "generic"
    assert provider_at("http://models.invalid:11434/v1") == "ollama"


def test_variables_override_a_preset_and_make_a_new_release(chat, model, settings, monkeypatch):
    model.always("Happy to help.")
    chat.say("Hello")
    monkeypatch.setenv("AGENT_PROVIDER", "OpenAI")
    monkeypatch.setenv("AGENT_TOKEN_FIELD", "max_tokens")
    monkeypatch.setenv("AGENT_MAX_TOKENS", "300")
    monkeypatch.setenv("AGENT_TEMPERATURE", "0")
    monkeypatch.setenv("AGENT_EXTRA_BODY", '{"reasoning_effort": null, "seed": 7}')
    settings.AGENT_PARAMETERS = model_parameters(model.url)

    chat.say("Hello")

    request = model.requests[-1]
    assert (request["max_tokens"], request["temperature"], request["seed"]) == (300, 0, 7)
    assert "reasoning_effort" not in request
    assert Release.objects.filter(model="scripted").count() == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AGENT_PROVIDER", "acme"),
        ("AGENT_TOKEN_FIELD", "limit"),
        ("AGENT_MAX_TOKENS", "0"),
        ("AGENT_TEMPERATURE", "nan"),
        ("AGENT_EXTRA_BODY", "{top_p: 1}"),
        ("AGENT_EXTRA_BODY", "[]"),
        ("AGENT_EXTRA_BODY", '{"messages": []}'),
    ],
)
def test_a_bad_variable_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(ImproperlyConfigured, match=name):
        model_parameters("http://models.invalid/v1")


def test_reasoning_is_echoed_in_the_turn_and_in_later_ones(ask, model):
    thinking = replace(calls("list_orders"), vendor_fields={"reasoning_content": "Look."})
    model.script(thinking, Reply("Happy to help.", vendor_fields={"reasoning_content": ""}), "Bye.")

    ask("Hello")
    assert model.messages[2]["reasoning_content"] == "Look."
    ask("Bye")
    assert model.messages[2]["reasoning_content"] == ""


def test_deepseek_gets_its_field_on_replies_that_it_did_not_write(chat, model, settings):
    settings.AGENT_PARAMETERS = preset_parameters("deepseek")
    model.script("", "Bye.")

    assert chat.say("Hello")["engine"] == "builtin"
    chat.say("Bye")

    assert model.messages[2]["reasoning_content"] == ""


def test_one_models_fields_are_not_sent_to_another(chat, model, settings):
    model.always(Reply("Happy to help.", vendor_fields={"reasoning_content": "Hm\x00."}))
    chat.say("Hello")
    settings.AGENT_MODEL = "another"

    chat.say("Bye")

    assert model.messages[2] == {"role": "assistant", "content": "Happy to help."}


def test_a_signature_in_a_delta_of_its_own_is_echoed(chat, model):
    signed = [fragment("list_orders", ONE, id=""), delta(tool_calls=[{"extra_content": SIGNATURE}])]
    model.script(events(*signed, delta("stop")), "Happy to help.")

    chat.say("Hello")

    assert model.messages[2]["tool_calls"][0]["extra_content"] == SIGNATURE


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param(
            [
                fragment("list_orders", index=0, id="a"),
                fragment("list_orders", TWO[:4], index=1, id="b"),
                fragment(arguments=ONE, index=0),
                fragment(arguments=TWO[4:], index=1),
            ],
            id="interleaved",
        ),
        pytest.param(
            [
                fragment("list_orders", ONE[:4], id="a"),
                fragment(arguments=ONE[4:]),
                fragment("list_orders", TWO, id="b"),
            ],
            id="no index",
        ),
        pytest.param([fragment("list_orders", a, id="") for a in (ONE, TWO)], id="no id or index"),
        pytest.param(
            [fragment("list_orders", a, index=0, id=a) for a in (ONE, TWO)], id="one index for all"
        ),
        pytest.param(
            [fragment("list_orders", a, index=i, id="a") for i, a in enumerate([ONE, TWO])],
            id="one id for all",
        ),
        pytest.param(
            [
                fragment("list_orders", ONE[:4], index=0, id="a"),
                fragment("list_orders", ONE[4:], index=0, id="a"),
                {"choices": []},
                {"choices": [{"delta": None}], "usage": None},
                fragment("list_orders", {"limit": 2}, index=1, id="b"),
            ],
            id="repeated names, empty chunks, arguments as an object",
        ),
    ],
)
def test_parallel_calls_are_put_together_however_they_are_streamed(chat, model, fragments):
    model.script(events(*fragments, delta("stop"), "[DONE]"), "Happy to help.")

    reply = chat.say("Hello")

    assert [call["arguments"] for call in reply["tool_calls"]] == [{"limit": 1}, {"limit": 2}]
    assert [message["role"] for message in model.messages[3:]] == ["tool", "tool"]


def test_unknown_malformed_and_surplus_calls_leave_a_valid_history(ask, model):
    bad = calls("pay_me") + calls("get_order", '{"order_id": "A1') + calls("", "[]")
    model.script(sum((calls("list_orders", limit=n) for n in range(1, 9)), bad), "Happy to help.")

    assert ask("Hello")["answer"] == "Happy to help."

    errors = [json.loads(message["content"]).get("error") for message in model.messages[3:]]
    assert errors == ["unknown_tool", "bad_json", "unknown_tool", *[None] * 5]


@pytest.mark.parametrize("reason", ["length", "content_filter", "insufficient_system_resource"])
def test_a_reply_that_was_cut_off_runs_no_tool_and_is_not_shown(ask, model, order, reason):
    cut = Reply("Certainly, the best thing") + calls("create_refund", order_id="A1001", reason="x")
    model.script(replace(cut, finish_reason=reason))

    reply = ask("Hello")

    assert (reply["stop_reason"], reply["usage"]["prompt_tokens"]) == ("model_error", 100)
    assert "Certainly" not in reply["deltas"]
    assert not Proposal.objects.exists()


def test_a_model_that_repeats_one_call_is_stopped_and_the_call_runs_once(ask, model):
    model.always(calls("handoff_to_human", summary="Wants a person."))

    reply = ask("I want to talk to a person")

    assert (reply["stop_reason"], reply["awaiting"]) == ("max_steps", "staff")
    assert (Ticket.objects.count(), len(model.requests)) == (1, 3)


def test_thinking_in_the_text_is_not_shown(ask, model):
    model.script("\n<think>They may be owed 900.00. Hmm.</think>\n\nHappy to help.")

    assert ask("Hello")["deltas"] == "Happy to help."


def test_characters_that_cannot_be_stored_are_dropped(ask, model):
    model.script("Happy\x00 to \ud83dhelp.")

    assert ask("Hello")["answer"] == "Happy to help."


def test_a_whole_response_to_a_request_for_a_stream_is_understood(ask, model):
    model.script(http(200, {"choices": [{"message": {"content": "Happy to help."}}]}))

    reply = ask("Hello")

    assert reply["answer"] == "Happy to help."
    assert trace_steps(reply, "llm_call")[0]["estimated"]


def test_the_key_goes_to_the_configured_endpoint_alone(sandbox_turn, model, settings):
    release = Release.objects.create(**configured_content())
    settings.AGENT_BASE_URL = f"{model.url}/elsewhere"
    model.script("Happy to help.")

    sandbox_turn("Hello", release=release)

    assert model.headers[0]["Authorization"] == "Bearer none"


def test_the_environments_proxy_is_used(chat, model, settings, monkeypatch):
    monkeypatch.setenv("http_proxy", f"shop:secret@127.0.0.1:{model.server_port}")
    monkeypatch.setenv("no_proxy", "")
    settings.AGENT_BASE_URL = "http://models.invalid/v1"
    model.script("Happy to help.")

    assert chat.say("Hello")["engine"] == "llm"
    assert model.headers[0]["Host"] == "models.invalid"
    assert model.headers[0]["Proxy-Authorization"].startswith("Basic ")


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "no.pem"), ("HTTPS_PROXY", "x://y")])
def test_a_bad_network_setting_is_named(chat, model, settings, monkeypatch, name, value):
    monkeypatch.setattr(transport, "LOOPBACK", ())
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("https_proxy", raising=False)
    monkeypatch.setenv(name, value)
    settings.AGENT_BASE_URL = model.url.replace("http:", "https:")

    reply = chat.say("Hello")

    assert reply["engine"] == "builtin"
    assert name in trace_steps(reply, "llm_error")[0]["message"]
