"""Every question that the storefront suggests does what its hint says, with no model."""

import pytest

from shopagent_site.demo.files import table
from shopagent_site.demo.loading import load_shop
from tests.chat import Chat
from tools.models import Refund

pytestmark = [pytest.mark.django_db, pytest.mark.parametrize("language", ["zh", "en"])]


@pytest.fixture(autouse=True)
def demo_shop(settings):
    settings.SHOPAGENT_CHAT_RATE = "999/min"
    load_shop()


def ask_about_orders(name, language):
    """Yield a chat and its reply for each order that the question is suggested for."""
    question = table("storefront")["order_questions"][name]["text"][language]
    orders = {
        number: entry for number, entry in table("orders").items() if entry.get("ask") == name
    }
    assert orders
    for number, entry in orders.items():
        chat = Chat(entry["buyer"])
        yield chat, chat.say(question.format(order=number))


def test_a_guests_questions_are_answered(language):
    questions = table("storefront")["questions"]
    replies = {name: Chat(None).say(text[language]) for name, text in questions.items()}

    for name, fact in {"returns": "|", "delivery": "199", "invoice": "90", "warranty": "3"}.items():
        assert fact in replies[name]["citations"][0]["text"]
    assert "Wool throw" in replies["stock"]["answer"]
    assert replies["person"]["awaiting"] == "staff"


def test_refunds_are_granted_or_reviewed_as_hinted(language):
    statuses = {
        "refund": "awaiting_return",
        "rest_refund": "awaiting_return",
        "last_day_refund": "awaiting_return",
        "large_refund": "in_review",
        "undated_refund": "in_review",
        "faulty": "in_review",
    }
    for name, status in statuses.items():
        for chat, reply in ask_about_orders(name, language):
            assert reply["proposal"], reply["answer"]
            chat.confirm(reply["proposal"])
            assert Refund.objects.get(proposal=reply["proposal"]["id"]).status == status, name


def test_refusals_and_parcel_troubles_cite_the_policy(language):
    for name in ("late_refund", "excluded_refund", "delayed", "missing"):
        for _chat, reply in ask_about_orders(name, language):
            assert reply["citations"] and not reply["proposal"], reply["answer"]


def test_lookups_and_changes_reach_the_order(language):
    for _chat, reply in ask_about_orders("track", language):
        assert "SW7300" in reply["answer"]
    for _chat, reply in ask_about_orders("status", language):
        assert "276.00" in reply["answer"]
    for _chat, reply in ask_about_orders("cancel", language):
        assert reply["proposal"]["kind"] == "cancel"
    for _chat, reply in ask_about_orders("address", language):
        assert (reply["intent"], reply["awaiting"]) == ("change_address", "details")
