import pytest

from tests.chat import Chat
from tests.factories import days_ago, make_order
from tools.models import OrderChange, StockItem

pytestmark = pytest.mark.usefixtures("orders")


def test_a_parcel_is_tracked_from_one_lookup(chat):
    reply = chat.say("Where is my parcel for A3?")

    assert "Left the depot" in reply["answer"]
    assert [call["name"] for call in reply["tool_calls"]] == ["get_order"]


def test_a_stalled_parcel_brings_the_offer_of_a_person(chat):
    events = [{"at": days_ago(6).isoformat(), "text": "Sorted"}]
    parcel = {"carrier": "SF", "tracking_number": "SF2", "events": events}
    make_order("A5", status="shipped", shipments=[parcel])

    assert chat.say("A5 的物流怎么一直没更新")["choices"] == ["转人工客服"]


@pytest.mark.parametrize("answer", ["A2", "the second one", "2", "the mug one", "it's order a2"])
def test_it_asks_which_order_and_carries_the_request_over(chat, answer):
    asked = chat.say("I want a refund")
    reply = chat.say(answer)

    assert (asked["awaiting"], asked["choices"]) == ("details", ["A1", "A2", "A3", "A4"])
    assert (reply["intent"], reply["proposal"]["order_id"]) == ("refund", "A2")
    assert reply["proposal"]["amount"] == ("60.00" if "mug" in answer else "100.00")


def test_only_fitting_orders_are_offered_and_even_one_is_not_guessed(chat):
    asked = chat.say("我要取消订单")

    assert (asked["proposal"], asked["choices"]) == (None, ["A4"])
    assert chat.say("是的")["proposal"]["kind"] == "cancel"


@pytest.mark.parametrize("number", ["A9", "C1"])
def test_an_unknown_or_foreign_number_never_becomes_the_current_order(chat, number):
    make_order("C1", buyer_id="B2")
    chat.say("where is A1")

    reply = chat.say(f"refund order {number}")

    assert f"couldn't find order {number}" in reply["answer"]
    assert chat.say("I want a refund")["proposal"] is None


def test_the_other_one_is_the_order_discussed_before(chat):
    chat.say("where is A3")
    chat.say("where is A1")

    assert "Left the depot" in chat.say("and the other one?")["answer"]


def test_a_passage_comes_before_the_question(chat, policy):
    reply = chat.say("it says delivered but I have nothing")

    assert reply["answer"].index("[returns.md#2]") < reply["answer"].index("Which order")
    assert (reply["awaiting"], len(reply["citations"])) == ("details", 1)


def test_a_guest_is_asked_to_sign_in():
    assert "sign in" in Chat("").say("where is order A1?")["answer"]


def test_a_lookup_is_answered_before_the_proposal_of_a_second_request(chat):
    reply = chat.say("Where is A3? Also cancel A4")

    assert "Left the depot" in reply["answer"]
    assert reply["proposal"]["order_id"] == "A4"


@pytest.mark.parametrize(
    ("messages", "address"),
    [
        (["change the address for A4 to 1001 Long Road, Leeds please"], "1001 Long Road, Leeds"),
        (["把A4的地址改成杭州市文三路100号2单元，谢谢"], "杭州市文三路100号2单元"),
        (["I need to change my address", "A4", "12 High St"], "12 High St"),
        (["A4 wrong address", "12 High St", "no, 14 High St, Leeds"], "14 High St, Leeds"),
    ],
)
def test_a_new_address_is_requested_as_written(chat, messages, address):
    *_, last = map(chat.say, messages)
    chat.confirm(last["proposal"])

    assert OrderChange.objects.get().address == address


def test_no_address_is_asked_for_once_the_order_has_shipped(chat):
    reply = chat.say("change the address for A3")

    assert "already shipped" in reply["answer"] and reply["awaiting"] is None


def test_stock_is_checked_by_name(chat):
    StockItem.objects.create(sku="T1", title="Wool throw", quantity=0)
    StockItem.objects.create(sku="L1", title="Desk lamp", quantity=2)

    assert "out of stock" in chat.say("Is the wool throw in stock?")["answer"]
    assert "2 left" in chat.say("what about the lamp?")["answer"]
