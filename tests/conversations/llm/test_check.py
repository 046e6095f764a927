from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from conversations.engines.llm.diagnosis import ADVICE, ORDER_ID
from conversations.engines.llm.failures import Cause
from tests.commands import output_of
from tests.model_server import HANGS_UP, KEY, Reply, calls, error, http

PAGE = "/admin/conversations/tokencount/"
LOOKS_UP = replace(
    calls("get_order", order_id=ORDER_ID), usage={"prompt_tokens": 1900, "completion_tokens": 20}
)


def test_a_working_model_passes_a_streamed_call_and_its_result(model):
    model.script(LOOKS_UP, "It has shipped.")

    assert [line[:3] for line in output_of("check_model").splitlines()] == ["ok:"] * 3
    assert [request["stream"] for request in model.requests] == [True, False]


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([error(401, f"Bad key {KEY}")], r"Check AGENT_API_KEY.*Bad key \[key\]"),
        ([error(404, "No such model")], "Check AGENT_MODEL"),
        ([error(402)], "no credit"),
        ([error(400, "Use max_completion_tokens")], "AGENT_TOKEN_FIELD.*max_completion_tokens"),
        ([http(200, b"<html>")], "not a chat completion"),
        ([HANGS_UP], "cannot be reached"),
        (["Your order has shipped."], "called no tool.*--jinja"),
        ([calls("get_order", order_id="1234567890")], "wrong arguments"),
        ([Reply(finish_reason="length")], "AGENT_MAX_TOKENS"),
        ([LOOKS_UP, ""], "empty reply"),
    ],
)
def test_a_fault_is_told_in_plain_words(model, replies, words):
    model.script(*replies)

    with pytest.raises(CommandError, match=words):
        output_of("check_model")


def test_every_cause_has_advice():
    assert set(ADVICE) == set(Cause)


@pytest.mark.parametrize(
    ("usage", "words"),
    [(None, "no token counts"), ({"prompt_tokens": 90, "completion_tokens": 9}, "only 90 tokens")],
)
def test_doubtful_token_counts_give_a_warning(model, usage, words):
    model.script(replace(LOOKS_UP, usage=usage), "It has shipped.")

    assert words in output_of("check_model")


def test_with_no_model_the_check_and_the_page_say_how_to_set_one_up(admin_client):
    with pytest.raises(CommandError, match="Set AGENT_BASE_URL"):
        output_of("check_model")
    assert "Set AGENT_BASE_URL" in admin_client.get(PAGE).text


def test_the_page_shows_todays_use_and_the_latest_failure(admin_client, chat, model):
    model.script("Happy to help.", error(402, "<b>Insufficient Balance</b>"))
    chat.say("Hello")
    chat.say("Hello")

    page = admin_client.get(PAGE).text

    assert "<strong>110</strong>" in page
    assert "no credit left" in page
    assert "&lt;b&gt;Insufficient Balance" in page
    assert KEY not in page


def test_the_button_runs_the_check(admin_client, model):
    model.script(LOOKS_UP, "It has shipped.")

    assert "It calls tools." in admin_client.post(PAGE).text


def test_staff_without_the_permission_cannot_run_it(client, db, model):
    client.force_login(User.objects.create(username="sam", is_staff=True))

    assert (client.post(PAGE).status_code, model.requests) == (403, [])
