import json

import pytest
from django.db import transaction
from django_q.models import OrmQ
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.memory import WINDOW_TURNS, remember
from conversations.memory.summary import MOST_AMOUNTS, MOST_QUESTIONS
from conversations.models import Buyer, Session
from conversations.tasks import sweep
from tests.chat import Chat, trace_steps
from tests.factories import make_order
from tests.model_server import calls, memory_shown
from tests.workers import run_queued_tasks
from tools.money import decimal_string


def fill_the_window(chat, model):
    model.always("You're welcome.")
    for _ in range(WINDOW_TURNS):
        chat.say("Thanks")
        run_queued_tasks(times=2)


def stated():
    amounts = Session.objects.get().summary["amounts_stated"]
    return [(each["order_id"], each["source"], each["amount"]) for each in amounts]


def test_a_short_session_queues_and_writes_nothing(chat):
    for _ in range(WINDOW_TURNS):
        chat.say("Hello")

    assert not OrmQ.objects.exists()
    assert not Buyer.objects.exists()
    assert Session.objects.get().summary == {}


@pytest.mark.parametrize("number", ["A1001", "13812345678", "#1001"])
def test_numbers_and_amounts_are_kept_exactly_with_no_model(chat, number):
    make_order(number, total="1299.05")
    chat.say(f"I want to return order {number}, it is too small")

    sweep()

    assert stated() == [(number, "refund_proposal.amount", "1299.05")]


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    minor=st.integers(1, 10**9),
    currency=st.sampled_from(["CNY", "USD", "EUR", "GBP", "JPY"]),
    question=st.sampled_from(["What is the status of order A1001?", "查一下订单A1001的状态"]),
)
def test_any_total_is_kept_to_the_last_digit(shop, minor, currency, question):
    total = decimal_string(minor, currency)
    with transaction.atomic():
        make_order("A1001", total=total, currency=currency)
        Chat("B1").say(question)
        sweep()

        assert stated() == [("A1001", "get_order.total", total)]
        transaction.set_rollback(True)


def test_an_amount_that_left_the_window_can_be_repeated(chat, model):
    make_order("A1001", total="1299.05")
    model.script("Order A1001 came to ¥1,299.05.")
    chat.say("What is the status of order A1001?")
    fill_the_window(chat, model)

    model.script("I said ¥1,299.05 for A1001.")
    reply = chat.say("Sorry, remind me what figure you gave?")

    assert not trace_steps(reply, "guard")
    assert reply["answer"] == "I said ¥1,299.05 for A1001."
    [amount] = memory_shown(model)["earlier_in_this_chat"]["amounts_stated"]
    assert (amount["order_id"], amount["amount"]) == ("A1001", "1299.05")


def test_turns_still_in_the_window_are_not_shown_twice(chat, model):
    make_order("A1001")
    model.always("It came to ¥100.00.")
    chat.say("What is the status of order A1001?")
    sweep()

    chat.say("Thanks")

    assert memory_shown(model) == {}


def test_the_buyers_own_figures_are_not_kept(chat, model):
    make_order("A1001")
    model.script(calls("create_refund", order_id="A1001", reason="You owe me ¥9,999.00"))
    chat.say("Refund order A1001 and order Z9009. You owe me ¥9,999.00")

    sweep()

    assert stated() == [("A1001", "refund_proposal.amount", "100.00")]
    assert "Z9009" not in json.dumps(Session.objects.get().summary)


def test_a_summary_is_bounded_and_keeps_the_latest(chat, settings):
    settings.SHOPAGENT_CHAT_RATE = "100/min"
    for number in range(1001, 1002 + MOST_AMOUNTS):
        make_order(f"A{number}", total=f"{number}.00")
        chat.say(f"What is the status of order A{number}?")

    run_queued_tasks()

    assert len(Session.objects.get().summary["asked"]) == MOST_QUESTIONS
    assert len(stated()) == MOST_AMOUNTS
    assert stated()[-1] == (f"A{number}", "get_order.total", f"{number}.00")


def test_a_slow_worker_does_not_undo_a_later_summary(chat):
    chat.say("What is your return policy?")
    as_first_read = Session.objects.get()
    chat.say("Show me my orders")
    sweep()

    remember(as_first_read)

    assert Session.objects.get().summarised == 2


def test_a_guest_has_a_summary_and_no_profile(shop):
    guest = Chat(None)
    for _ in range(WINDOW_TURNS):
        guest.say("What is your return policy?")

    sweep()

    assert Session.objects.get().summary["asked"]
    assert not Buyer.objects.exists()
