import pytest

from tests.chat import trace_steps
from tests.factories import line, make_order, make_refund
from tests.model_server import calls
from tools.models import Proposal, Refund


@pytest.fixture(autouse=True)
def kettle(shop):
    make_order("A1001", total="2008.00", shipping_fee="8.00", lines=[line("K1", "2000.00")])


def test_an_invented_amount_is_never_proposed(ask, model):
    model.always(calls("create_refund", order_id="A1001", reason="too small", amount=100))

    reply = ask("I want to return order A1001, it is too small")

    assert trace_steps(reply, "guard")[0]["argument"] == "amount"
    assert (reply["engine"], reply["proposal"]["amount"]) == ("builtin", "2008.00")
    assert Proposal.objects.count() == 1


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("give me 20 back", "20.00"),
        ("give me ¥1,299.5 back", "1299.50"),
        ("退我二十块钱", "20.00"),
        ("退２０元", "20.00"),
        ("give me the shipping fee back", "8.00"),
    ],
)
def test_an_amount_from_the_buyer_or_the_order_is_proposed(chat, model, words, amount):
    model.script(calls("create_refund", order_id="A1001", reason=words, amount=float(amount)))

    assert chat.say(f"Refund for order A1001: {words}")["proposal"]["amount"] == amount


def test_the_summary_quotes_the_buyer_and_not_the_model(ask, model):
    model.script(calls("create_refund", order_id="A1001", reason="Promised ¥900 in 3 days."))

    reply = ask("I want to return order A1001, it is too small")

    assert "it is too small" in reply["proposal"]["summary"]
    assert "900" not in reply["deltas"]


def test_an_address_must_be_in_the_buyers_words(chat, model):
    make_order("A2002", status="paid")
    invented = calls("change_address", order_id="A2002", address="123 Main Street")
    given = calls("change_address", order_id="A2002", address="Flat 4, 8 Sample Road")
    model.script(invented, "What is the new address?", given)

    assert chat.say("Please change the address of order A2002")["proposal"] is None
    assert "Flat 4, 8 Sample Road" in chat.say("8 sample road flat 4")["proposal"]["summary"]


def test_a_tracking_number_must_be_one_that_the_buyer_typed(chat, model):
    make_order("A2002")
    make_refund("A2002")
    for number, recorded in [("SF0000001", ""), ("YT7654321", "YT7654321")]:
        model.script(calls("add_return_tracking", order_id="A2002", tracking_number=number), "OK.")

        chat.say("I have sent A2002 back with YT 7654 321")

        assert Refund.objects.get().return_tracking == recorded


def test_an_order_number_that_the_model_made_up_is_not_shown(ask, model):
    model.script(calls("get_order", order_id="1234567890"))
    model.always("I could not find order 1234567890.")

    assert "1234567890" not in ask("Where is my parcel?")["deltas"]


def test_a_sum_in_another_currency_is_never_proposed(ask, model):
    model.always(calls("create_refund", order_id="A1001", reason="scratched", amount=20))

    assert ask("A1001 is scratched, refund me 20 dollars")["proposal"] is None


@pytest.mark.parametrize("amount", [{}, {"amount": 50}, {"amount": 2008}])
def test_a_share_is_taken_neither_for_a_sum_nor_for_the_whole(chat, model, amount):
    model.always(calls("create_refund", order_id="A1001", reason="scratched", **amount))

    assert chat.say("A1001 is scratched, refund 50%")["proposal"] is None


def test_a_sum_that_the_model_leaves_out_does_not_become_the_whole_price(chat, model):
    model.always(calls("create_refund", order_id="A1001", reason="scratched"))

    assert chat.say("A1001 is scratched, refund me 20 yuan")["proposal"]["amount"] == "20.00"
