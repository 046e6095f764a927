"""A search in the same turn must not explain a decision by a passage that contradicts it."""

import pytest

from policies.publishing import publish
from policies.rules import Rules
from tests.chat import Chat
from tests.factories import days_ago, make_order
from tests.model_server import calls

BOTH = "Can I still return A1? What is your return window?"


def window(days):
    return {
        "returns.md": f"## Return window\n\nYou can return goods within {days} days of delivery."
    }


@pytest.mark.parametrize("delivered", [1, 40])
def test_the_built_in_engine_leaves_it_out(chat, delivered):
    publish(documents=window(30))
    make_order(delivered_at=days_ago(delivered))

    reply = chat.say(BOTH)

    assert reply["citations"] == []
    assert "30 days" not in reply["answer"]


def test_an_old_order_is_explained_by_its_own_version_alone(shop, time_machine):
    publish(documents=window(7))
    time_machine.move_to(days_ago(-30))
    make_order(delivered_at=days_ago(10))
    publish(documents=window(30), rules=Rules(return_days=30))

    answer = Chat("B1").say(BOTH)["answer"]

    assert "within 7 days" in answer
    assert "30 days" not in answer


def test_a_model_may_not_cite_it(chat, model):
    publish(documents=window(30))
    make_order(delivered_at=days_ago(40))
    model.script(
        calls("quote_refund", order_id="A1") + calls("query_policy", question="return window"),
        "Sorry, it is too late to return A1 [returns.md#1].",
        "Sorry, it is too late to return A1.",
    )

    assert chat.say("I want to return order A1")["answer"] == "Sorry, it is too late to return A1."
