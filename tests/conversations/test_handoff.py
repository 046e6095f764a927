from datetime import datetime, time

import pytest

from conversations import inbox
from tests.chat import Chat
from tests.factories import STAFF, call_tool, line, make_order
from tests.model_server import calls
from tools.models import Ticket
from tools.opening_hours import closed_until
from tools.shops import set_mode, update_shop

PERSON = "I want to talk to a person"
WEEKDAYS = [0, 1, 2, 3, 4]


@pytest.fixture
def guest(shop):
    return Chat(None)


@pytest.fixture(params=["builtin", "llm"])
def either_engine(request):
    if request.param == "llm":
        model = request.getfixturevalue("model")
        model.script(calls("handoff_to_human", summary="Wants help."), "I have passed this on.")
    return request.param


def test_a_guest_is_asked_for_a_way_to_be_reached(guest, either_engine):
    reply = guest.say(PERSON)
    assert (reply["engine"], "e-mail address or phone" in reply["answer"]) == (either_engine, True)

    assert "on your ticket" in guest.say("Sure, wen@example.com or 138 1234 5678")["answer"]
    assert Ticket.objects.get().contact.splitlines() == ["wen@example.com", "138 1234 5678"]


def test_a_guest_who_has_given_one_is_not_asked(guest):
    answers = [guest.say("转人工，我的电话是13812345678")["answer"], guest.say("转人工")["answer"]]

    assert "手机号或邮箱" not in str(answers)
    assert Ticket.objects.get().contact == "13812345678"


def test_a_contact_given_to_staff_is_kept_in_silence(guest):
    guest.say(PERSON)
    inbox.claim(ticket=Ticket.objects.get(), actor=STAFF)

    assert guest.say("wen@example.com")["answer"] == ""
    assert Ticket.objects.get().contact == "wen@example.com"


def test_with_no_hours_set_a_signed_in_buyer_hears_only_of_the_ticket(chat):
    assert chat.say(PERSON)["answer"].endswith("will reply here.")


def test_outside_opening_hours_the_buyer_is_told_when(chat, shop, either_engine):
    in_two_days = (shop.day_of(shop.now()).weekday() + 2) % 7
    update_shop(shop=shop, actor=STAFF, opening_days=[in_two_days], opens_at=time(8, 30))

    reply = chat.say(PERSON)

    assert reply["engine"] == either_engine
    assert reply["answer"].endswith("08:30 (China Standard Time).")


@pytest.mark.parametrize(
    ("hours", "now", "back"),
    [
        ((9, 18), "Mon 04 08:59", "Mon 04 09:00"),
        ((9, 18), "Mon 04 09:00", None),
        ((9, 18), "Mon 04 18:00", "Tue 05 09:00"),
        ((9, 18), "Fri 08 23:00", "Mon 11 09:00"),
        ((20, 2), "Sat 09 01:00", None),
        ((20, 2), "Mon 04 01:00", "Mon 04 20:00"),
        ((0, 0), "Fri 08 23:59", None),
    ],
)
def test_when_staff_are_back(shop, hours, now, back):
    shop.opening_days, (shop.opens_at, shop.closes_at) = WEEKDAYS, map(time, hours)
    shop.frozen_at = datetime.strptime(f"2027-01 {now} +0800", "%Y-%m %a %d %H:%M %z")

    opens = closed_until(shop)

    assert (opens and f"{opens:%a %d %H:%M}") == back


def test_a_summary_says_what_led_to_the_handoff_once(chat):
    for text in ("Hello", "Do you sell gift cards?", "What about vouchers?", PERSON, PERSON):
        chat.say(text)

    assert Ticket.objects.get().summary == (
        f"Do you sell gift cards? / What about vouchers? / {PERSON}"
    )


def test_a_request_in_read_only_mode_reads_well(shop):
    set_mode(shop=shop, mode="read_only", actor=STAFF)
    make_order(lines=[line("K1", "50.00", 2, title="Kettle")])
    items = [{"sku": "K1", "quantity": 1}]

    call_tool("create_refund", order_id="a1", reason="Leaks.", reason_code="quality", items=items)

    assert Ticket.objects.get().summary.splitlines() == [
        "The buyer asks for a refund on order A1.",
        "Reason: Quality problem",
        "Goods: Kettle × 1",
        "In their words: Leaks.",
    ]
