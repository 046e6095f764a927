import hypothesis
import pytest
from hypothesis import HealthCheck, given
from hypothesis import strategies as st

from conversations.confirmation import bare_answer
from conversations.focus import Focus
from conversations.intents import Intent
from conversations.understanding import Reading, prefetch_calls, understand
from tests.chat import Chat
from tools.models import Refund
from tools.registry import TOOLS, ToolContext


@pytest.fixture
def read(shop):
    def read(text, *discussed):
        focus = Focus(order_ids=list(discussed))
        return understand(text, focus=focus, ctx=ToolContext(shop, "B1", "s1"))

    return read


@pytest.mark.parametrize("number", ["A1", "#1001", "3210987654321098765", "SO-2026-001", "100234"])
@pytest.mark.parametrize("message", ["where is order {}?", "{}的快递到哪了", "refund {} please"])
def test_order_numbers_of_any_format_are_found(read, message, number):
    assert read(message.format(number), "Z9").order_ids == (number,)


@pytest.mark.parametrize(
    "message",
    [
        "where is my parcel? my phone is 13800138000",
        "快递到哪了，电话13800138000",
        "I paid ¥1299 and want a refund",
        "退我1200元",
        "I ordered 2 mugs on 2026-12-30, where are they?",
        "it has been 10 days, where is my parcel",
        "where is the 500ml one, it was due at 14:30",
    ],
)
def test_other_figures_are_no_order_numbers(read, message):
    assert read(message, "Z9").order_ids == ("Z9",)


@pytest.mark.parametrize(
    ("message", "order_id"),
    [("where is my desk lamp?", "A3"), ("面碗能退吗", "A2"), ("cancel my last order", "A4")],
)
def test_an_order_is_named_by_its_goods_or_its_age(read, orders, message, order_id):
    assert read(message, "A1").order_ids == (order_id,)


def test_goods_that_are_in_no_order_do_not_mean_the_current_one(read, orders):
    assert read("where is my blender?", "A1").lacks_order


@pytest.mark.parametrize("message", ["where is order A3?", "where is it now?", "这单到哪了"])
def test_a_lookup_is_prefetched_with_no_query_to_read_it(read, django_assert_num_queries, message):
    with django_assert_num_queries(0):
        calls = prefetch_calls(message, read(message, "A3"))

    assert [(call.name, call.arguments) for call in calls] == [("get_order", {"order_id": "A3"})]


def test_small_talk_prefetches_nothing(read):
    assert prefetch_calls("thanks", read("thanks", "A1")) == []


def test_a_reading_can_be_made_from_an_intent_alone():
    [call] = prefetch_calls("Warranty?", Reading(Intent.POLICY))

    assert call.name == "query_policy"


PIECES = "A1 A2 A3 A4 #7 refund cancel address to yes no ok only mug 2 one ¥ 20.5 0 , ? it keep"
PIECES += " 退 碗 一个 地址 改成 路 不是 第二个 另一个 单号 SF12345678 人工 有货 ß ① ² ٣ ㍿ { [x#1]"
MESSAGES = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=6).map(" ".join)


@hypothesis.settings(
    max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(MESSAGES.filter(lambda text: not bare_answer(text)), min_size=1, max_size=4))
def test_any_chat_is_answered_and_nothing_refunded_unconfirmed(read, orders, settings, messages):
    settings.SHOPAGENT_CHAT_RATE = "1000/min"
    chat = Chat("B1")

    for message in messages:
        reply = chat.say(message)
        prefetched = prefetch_calls(message, read(message, "A1"))
        assert reply["finished"] and reply["answer"]
        assert not any(TOOLS[call.name].writes for call in prefetched)
    assert not Refund.objects.exists()
