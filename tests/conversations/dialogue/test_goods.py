"""Which goods a refund is for, and how many of them."""

import pytest

from tests.factories import line, make_order


@pytest.fixture(autouse=True)
def tea_things(shop):
    make_order(
        "A1",
        total="310.00",
        lines=[line("M1", "10.00", 24, title="Mug"), line("P1", "70.00", title="Pot")],
    )
    make_order("A2", total="240.00", lines=[line("C1", "10.00", 24, title="青瓷茶杯")])
    make_order("A3", lines=[line("T1", "90.00", title="龙井茶")])


@pytest.mark.parametrize(
    ("messages", "amount"),
    [
        (["return ten mugs"], "100.00"),
        (["return twenty one mugs"], "210.00"),
        (["退十二个茶杯"], "120.00"),
        (["a couple of mugs came smashed"], "20.00"),
        (["two of the mugs turned up chipped"], "20.00"),
        (["少发了三个茶杯"], "30.00"),
        (["return 0 mugs and 1 pot"], "70.00"),
        (["return 2 mugs", "sorry, make it 3"], "30.00"),
        (["return 2 mugs", "actually it's three"], "30.00"),
        (["return 0 mugs", "2"], "20.00"),
        (["return a few mugs", "12"], "120.00"),
        (["return a few mugs", "all of them"], "240.00"),
        (["refund just the pot, the mugs are lovely"], "70.00"),
        (["I got mugs and a pot on Monday, the pot is broken"], "70.00"),
        (["refund the pot, the mugs too"], "310.00"),
        (["refund A1, the mugs are ugly, the pot is broken"], "310.00"),
        (["refund the pot, 2 mugs"], "90.00"),
    ],
)
def test_the_refund_is_for_the_goods_and_the_count_that_were_given(chat, messages, amount):
    replies = [chat.say(message) for message in messages]

    assert replies[-1]["proposal"]["amount"] == amount


@pytest.mark.parametrize(
    "message",
    [
        "return 0 mugs",
        "return zero mugs",
        "退0个茶杯",
        "some of the mugs are cracked",
        "退两三个茶杯",
    ],
)
def test_a_count_of_none_or_a_vague_one_brings_the_question_how_many(chat, message):
    reply = chat.say(message)

    assert (reply["proposal"], reply["awaiting"]) == (None, "details")
    assert "× 24" in reply["answer"]
