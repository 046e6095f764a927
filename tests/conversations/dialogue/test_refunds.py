import pytest

from tests.chat import Chat
from tests.factories import STAFF, days_ago, make_order
from tools.models import Proposal, Refund, Ticket
from tools.shops import set_mode

pytestmark = pytest.mark.usefixtures("orders")


def test_a_plain_request_goes_straight_to_a_proposal_in_the_buyers_words(chat):
    chat.confirm(chat.say("refund order A1")["proposal"])

    refund = Refund.objects.get()
    assert (refund.amount, refund.reason) == (100_00, "refund order A1")


@pytest.mark.parametrize(
    ("messages", "amount"),
    [
        (["return the mugs from A2"], "60.00"),
        (["return two mugs from A2"], "40.00"),
        (["refund M1 from order A2"], "60.00"),
        (["A2: I bought 3 mugs and one is cracked, I want a refund"], "20.00"),
        (["refund A2 but keep the mugs"], "40.00"),
        (["A2 我要退款", "只退碗"], "40.00"),
        (["return the mugs from A2", "just one"], "20.00"),
        (["return one mug from A2", "还有碗"], "60.00"),
        (["refund me 15 yuan for A2"], "15.00"),
        (["refund me 15 yuan for A2", "make it 25"], "25.00"),
        (["I paid 100 yuan for A2 and want my money back"], "100.00"),
    ],
)
def test_goods_quantities_and_amounts_are_read(chat, messages, amount):
    *_, last = map(chat.say, messages)

    assert last["proposal"]["amount"] == amount


def test_it_asks_which_goods_when_only_some_are_meant(chat):
    asked = chat.say("I want to return only part of A2")

    assert asked["awaiting"] == "details"
    assert chat.say(asked["choices"][0])["proposal"]["amount"] == "60.00"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("A1 arrived broken, refund it", "quality"),
        ("A1 发错货了，我要退款", "wrong_item"),
        ("A1 never arrived, I want my money back", "not_received"),
        ("A1 没坏，就是不喜欢，我要退款", "changed_mind"),
    ],
)
def test_the_reason_is_read(chat, message, code):
    chat.say(message)

    assert Proposal.objects.get().terms["reason_code"] == code


def test_a_quote_changes_nothing_and_offers_to_go_on(chat):
    chat.say("查一下订单 A1")

    assert "¥100.00" in chat.say("那这单能退吗")["answer"]
    assert not Proposal.objects.exists()
    assert chat.say("好")["proposal"]["order_id"] == "A1"
    assert not Refund.objects.exists()


@pytest.mark.parametrize("refusal", ["先别退", "don't refund it yet", "cancel", "I'll keep it"])
def test_taking_it_back_declines_the_proposal(chat, refusal):
    chat.say("refund A1")
    chat.say(refusal)

    assert Proposal.objects.get().status == "declined"


def test_taking_it_back_drops_a_pending_request(chat):
    chat.say("我要退款")
    chat.say("先别退")

    assert chat.say("A1")["proposal"] is None


def test_ok_shows_the_proposal_again_and_confirms_nothing(chat):
    proposal = chat.say("refund A1")["proposal"]

    assert chat.say("ok")["proposal"]["id"] == proposal["id"]
    assert not Refund.objects.exists()


def test_a_yes_after_a_detour_says_that_nothing_was_submitted(chat, policy):
    proposal = chat.say("refund A1")["proposal"]
    chat.say("How long is the warranty?")

    assert "didn't submit" in chat.say("yes")["answer"]
    assert chat.say("confirm")["proposal"]["id"] == proposal["id"]
    assert not Refund.objects.exists()


def test_a_phone_number_left_with_a_request_opens_no_ticket(chat):
    assert chat.say("A1退款，联系电话 13912345678")["proposal"]["order_id"] == "A1"
    assert not Ticket.objects.exists()


def test_the_return_address_is_given_again(chat, shop):
    shop.return_address = "1 Dock Road"
    shop.save()
    chat.confirm(chat.say("refund A1")["proposal"])

    assert "1 Dock Road" in chat.say("where do I send it?")["answer"]


def test_a_change_of_mind_after_confirming_leads_to_a_withdrawal(chat):
    chat.confirm(chat.say("A1 我要退款")["proposal"])
    chat.say("先别退")
    chat.confirm(chat.say("好")["proposal"])

    assert Refund.objects.get().status == "withdrawn"


def test_refunding_an_order_that_has_not_shipped_cancels_it(chat):
    assert chat.say("refund A4")["proposal"]["kind"] == "cancel"


def test_an_exchange_is_not_turned_into_a_refund(chat):
    reply = chat.say("A1 坏了，我要换货")

    assert reply["proposal"] is None and "转人工客服" in reply["choices"]


def test_a_late_request_gets_the_reason_the_clause_and_a_person(chat, policy):
    make_order("A5", delivered_at=days_ago(12).isoformat())

    reply = chat.say("refund A5")
    chat.say("yes")

    assert "7-day" in reply["answer"] and reply["citations"][0]["id"] == "returns.md#1"
    assert "refund A5" in Ticket.objects.get().summary


@pytest.mark.parametrize(
    "messages",
    [["我寄回去了", "顺丰 SF1234567890"], ["SF1234567890", "yes"], ["退货单号 SF1234567890"]],
)
def test_a_returns_tracking_number_is_recorded(chat, messages):
    chat.confirm(chat.say("refund A1")["proposal"])

    for message in messages:
        chat.say(message)

    assert Refund.objects.get().return_tracking == "SF1234567890"


def test_a_read_only_shop_passes_the_request_on_and_says_so(chat, shop):
    set_mode(shop=shop, mode="read_only", actor=STAFF)

    reply = chat.say("refund A1")

    assert "Nothing has changed" in reply["answer"] and reply["awaiting"] == "staff"
    assert Ticket.objects.count() == 1


@pytest.mark.parametrize("sum", ["20 dollars", "$20", "20usd", "20美元", "20欧元", "EUR 20"])
def test_a_sum_in_another_currency_is_not_taken_for_the_orders(chat, sum):
    reply = chat.say(f"refund me {sum} for A1")

    assert reply["proposal"] is None
    assert "CNY" in reply["answer"]
    assert chat.say("15 yuan")["proposal"]["amount"] == "15.00"


def test_a_dollar_sign_fits_any_dollar(chat):
    make_order("C1", currency="CAD")
    assert chat.say("refund me $20 for C1")["proposal"]["amount"] == "20.00"


@pytest.mark.parametrize("number", ["77", "101", "X1", "ORD-B", "SO/2027/12", "R_12.3"])
@pytest.mark.parametrize("words", ["refund {}", "{} 退款"])
def test_an_order_number_that_looks_like_something_else_is_still_understood(chat, words, number):
    make_order(number, total="300.00")
    proposal = chat.say(words.format(number))["proposal"]
    assert (proposal["order_id"], proposal["amount"]) == (number, "300.00")


def test_a_sum_is_not_taken_for_the_order_of_that_number(chat):
    make_order("20")
    chat.say("where is order A1")
    proposal = chat.say("refund me 20 yuan")["proposal"]
    assert (proposal["order_id"], proposal["amount"]) == ("A1", "20.00")


def test_a_parcels_number_finds_its_order_for_its_buyer_alone(chat):
    assert "Left the depot" in chat.say("where is sf0001?")["answer"]
    assert "Left the depot" not in Chat("B2").say("where is SF0001?")["answer"]


@pytest.mark.parametrize(
    ("words", "amount"),
    [("refund twenty yuan for A2", "20.00"), ("A2 退二十块", "20.00"), ("A2 一块退款吧", "100.00")],
)
def test_a_sum_may_be_written_in_words(chat, words, amount):
    assert chat.say(words)["proposal"]["amount"] == amount


@pytest.mark.parametrize("words", ["tracking number SF123456789", "快递单号 SF123456789"])
def test_a_tracking_number_while_goods_are_awaited_is_offered_as_the_returns(chat, words):
    chat.confirm(chat.say("refund order A1")["proposal"])
    chat.say(words)
    chat.say("yes")
    assert Refund.objects.get().return_tracking == "SF123456789"


def test_a_free_order_is_not_said_to_be_refunded_already(chat):
    make_order("F1", total="0")
    assert "nothing would be paid back" in chat.say("refund F1")["answer"]
