import json

import pytest
from django.utils import timezone

from conversations.models import Message, Role, Session
from policies.publishing import publish
from tests.chat import Chat, trace_steps
from tests.factories import make_order
from tests.model_server import KEY, calls
from tools.models import Refund
from tools.registry import TOOLS

WHERE = "Where is my parcel for order A1001?"
ON_ITS_WAY = "Order A1001 is on its way with SF. The tracking number is SF1234567."
RETURNS = "# Returns\n\n## Return window\n\nYou can return goods within 7 days of delivery."


def test_a_lookup_takes_one_model_call(ask, model, order):
    model.script(ON_ITS_WAY)

    reply = ask(WHERE)

    assert (reply["answer"], reply["deltas"], reply["engine"]) == (ON_ITS_WAY, ON_ITS_WAY, "llm")
    assert reply["usage"] == {"model_calls": 1, "prompt_tokens": 100, "completion_tokens": 10}
    assert model.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == list(TOOLS)


def test_facts_come_in_a_block_before_the_buyers_words(chat, model, order, shop):
    model.script(ON_ITS_WAY)

    chat.say(WHERE)

    facts, words = model.messages[-1]["content"].split("</facts>")
    assert words.strip() == WHERE
    assert f"Today: {shop.day_of(shop.now())}\nReply in: English" in facts
    assert 'Order under discussion: "A1001"' in facts
    assert "Left the Hangzhou depot" in facts


def test_a_policy_answer_cites_its_passage(ask, model):
    publish(documents={"returns.md": RETURNS})
    model.script("You can return goods within 7 days of delivery [returns.md#1].")

    reply = ask("What is your return policy?")

    assert [citation["heading"] for citation in reply["citations"]] == ["Return window"]
    assert reply["usage"]["model_calls"] == 1


def test_a_refund_is_proposed_in_the_servers_words_and_confirmed_with_no_call(ask, chat, model):
    make_order("A1001", total="680.00")
    model.script(calls("create_refund", order_id="A1001", reason="Too small."))

    proposal = ask("I want to return order A1001, it is too small.")["proposal"]
    assert (proposal["amount"], Refund.objects.count()) == ("680.00", 0)
    confirmed = chat.confirm(proposal)

    assert (confirmed["usage"]["model_calls"], len(model.requests)) == (0, 1)
    assert list(Refund.objects.values_list("amount", "status")) == [(680_00, "in_review")]


def test_a_tools_result_goes_back_to_the_model(ask, model, order):
    model.script(calls("list_orders", limit=3), "Your latest order is A1001.")

    reply = ask("Hello")

    assert reply["answer"] == "Your latest order is A1001."
    assert json.loads(model.messages[-1]["content"])["orders"][0]["order_id"] == "A1001"
    assert reply["usage"] == {"model_calls": 2, "prompt_tokens": 200, "completion_tokens": 20}


def test_each_request_begins_like_the_last_so_that_caches_hit(chat, model, order):
    model.always("Happy to help.")

    for question in (WHERE, "My number is 13812345678", "谢谢", "Bye"):
        chat.say(question)
    Chat("B2").say("你好")

    *_, third, fourth, strangers = model.requests
    assert fourth["messages"][:5] == third["messages"][:5]
    assert (strangers["messages"][0], strangers["tools"]) == (third["messages"][0], third["tools"])


def test_history_holds_whole_turns_and_no_tool_messages(chat, model, order):
    for number in range(8):
        model.script(calls("list_orders", limit=number + 1), "Happy to help.")
        chat.say(f"Hello {'!' * number}")

    history = model.requests[-2]["messages"][1:-1]
    assert [message["role"] for message in history] == ["user", "assistant"] * 6
    assert history[0]["content"] == "Hello !"


def test_the_model_sees_what_staff_said(chat, model):
    model.always("Happy to help.")
    chat.say("Hello")
    Message.objects.create(
        session=Session.objects.get(),
        turn_number=1,
        role=Role.STAFF,
        text="A new lid is in the post.",
        created_at=timezone.now(),
    )

    chat.say("Thanks")

    assert model.messages[2]["content"].endswith("<staff>A new lid is in the post.</staff>")


@pytest.mark.parametrize(
    ("text", "awaiting"),
    [
        ("Which order do you mean?", "details"),
        ("Please tell me the new address.", "details"),
        ("请问您的订单号是多少？", "details"),
        ("方便说一下退货原因吗？", "details"),
        ("You are welcome. Is there anything else that I can do?", None),
        ("If you want me to look, please send the order number.", None),
        ("不客气，请问还有其他问题吗？", None),
    ],
)
def test_a_reply_that_asks_for_something_missing_awaits_details(chat, model, text, awaiting):
    model.script(text)

    assert chat.say("Hello")["awaiting"] == awaiting


def test_the_trace_shows_what_the_model_was_shown_and_said(chat, model, order):
    model.script(calls("list_orders"), "Your latest order is A1001.")

    first, second = trace_steps(chat.say("Hello"), "llm_call")

    assert [message["role"] for message in first["messages"]] == ["user"]
    assert first["tool_calls"] == [{"name": "list_orders", "arguments": "{}"}]
    assert [message["role"] for message in second["messages"]] == ["assistant", "tool"]
    assert (second["text"], second["prompt_tokens"]) == ("Your latest order is A1001.", 100)
    assert second["duration_ms"] > 0


def test_calls_share_one_connection(ask, model):
    model.always("Happy to help.")

    for _ in range(3):
        ask("Hello")

    assert model.connections < len(model.requests)
