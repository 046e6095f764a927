from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from conversations.models import TokenCount, Turn
from conversations.models.usage import SHOP_PARTS
from conversations.tasks import sweep
from tests.chat import Chat, trace_steps
from tests.model_server import USAGE, Reply


@pytest.fixture(autouse=True)
def small_budget(model, settings):
    """A turn takes 110 tokens: two for one sender, and four for the shop."""
    settings.AGENT_DAILY_TOKENS, settings.AGENT_BUYER_PERCENT = 440, 50
    model.always("Happy to help.")


def engines(chat, turns):
    return [chat.say("Hello")["engine"] for _ in range(turns)]


def test_a_buyers_budget_spans_their_sessions_and_spares_other_buyers(chat):
    assert engines(chat, 3) == ["llm", "llm", "builtin"]

    [guard] = trace_steps(Chat("B1").say("Hello"), "guard")
    assert (guard["guard"], guard["budget"]) == ("budget", "sender")
    assert engines(Chat("B2"), 1) == ["llm"]


def test_guests_have_a_budget_for_each_address(shop):
    elsewhere = Chat("")
    elsewhere.client.defaults["REMOTE_ADDR"] = "192.0.2.7"

    assert [Chat("").say("Hello")["engine"] for _ in range(3)] == ["llm", "llm", "builtin"]
    assert engines(elsewhere, 1) == ["llm"]


def test_the_shops_budget_binds_everybody_until_the_next_day(shop, model):
    replies = [Chat(f"B{number}").say("Hello") for number in range(5)]

    assert (replies[-1]["engine"], replies[-1]["finished"]) == ("builtin", True)
    assert trace_steps(replies[-1], "guard")[0]["budget"] == "shop"
    assert len(model.requests) == 4

    TokenCount.objects.update(day=shop.day_of(shop.now()) - timedelta(days=1))
    assert engines(Chat("B1"), 1) == ["llm"]


def test_a_resent_message_is_counted_once(chat):
    for _ in range(2):
        chat.say("Hello", message_id="m1")

    assert list(TokenCount.objects.values_list("tokens", flat=True)) == [110, 110]


def test_an_eval_neither_spends_the_budget_nor_is_stopped_by_it(sandbox_turn, settings):
    settings.AGENT_DAILY_TOKENS = 0

    assert sandbox_turn("Hello")["engine"] == "llm"
    assert not TokenCount.objects.exists()


@pytest.mark.parametrize(
    "usage",
    [None, {"prompt_tokens": 0, "completion_tokens": 0}, USAGE | {"completion_tokens": -(10**20)}],
)
def test_tokens_are_estimated_when_the_provider_gives_no_usable_count(chat, model, usage):
    model.script(Reply("Happy to help.", usage=usage))

    assert chat.say("Hello")["usage"]["prompt_tokens"] > 1000
    assert engines(chat, 1) == ["builtin"]


def test_a_turns_cost_follows_the_prices_with_cached_tokens_apart(chat, model, settings):
    settings.AGENT_PRICE_INPUT, settings.AGENT_PRICE_OUTPUT = Decimal("2"), Decimal("8")
    settings.AGENT_PRICE_CACHED = Decimal("0.2")
    model.script(Reply("Hello.", usage=USAGE | {"prompt_tokens_details": {"cached_tokens": 60}}))

    chat.say("Hello")

    assert Turn.objects.get().cost == 40 * 2 + 12 + 10 * 8


def test_the_sweep_forgets_old_counts(chat):
    chat.say("Hello")
    TokenCount.objects.exclude(sender__in=SHOP_PARTS).update(day=F("day") - timedelta(days=5))

    sweep()

    assert TokenCount.objects.get().sender in SHOP_PARTS
