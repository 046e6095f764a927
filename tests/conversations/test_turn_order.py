from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.utils import timezone

from conversations import tasks, turns
from conversations.events import Finished
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.memory import recent_history
from conversations.models import Message, Turn
from tests.chat import Chat
from tests.factories import call_tool, make_order, propose_refund
from tests.servers import wait_until
from tests.workers import run_queued_tasks
from tools.models import Refund, Ticket


@pytest.fixture
def accept(shop):
    def accept(question=None, **fields):
        request = ChatRequest(question=question, session_id="s", **fields)
        return accept_message(shop=shop, sender=Sender("B1"), request=request)

    return accept


def outlive_the_lease(time_machine):
    time_machine.move_to(timezone.now() + turns.lease() * 1.01)


def test_a_burst_is_answered_whole_and_in_order(transactional_db, shop):
    def send(index):
        try:
            return Chat("B1", "s").say(f"hello {index}", message_id=str(index % 4))
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(send, range(8)))
    assert replies[:4] == replies[4:]
    answered = Message.objects.filter(role="agent").order_by("id")
    assert [reply.turn_number for reply in answered] == [1, 2, 3, 4]


def test_a_turn_is_saved_although_the_client_has_gone(transactional_db, chat):
    chat.post("/api/chat/stream", question="hello", session_id="s").close()
    reply = wait_until(Message.objects.filter(role="agent").first)
    assert reply.text and reply.turn.stop_reason == "final_answer"


def test_a_turn_whose_process_died_does_not_block_the_next(accept, time_machine):
    accept("hello")
    outlive_the_lease(time_machine)
    assert turns.finish(accept("hello again"))["finished"]
    assert Turn.objects.get(number=1).stop_reason == "model_error"


def test_the_sweep_carries_out_a_confirmation_whose_process_died(accept, time_machine):
    make_order()
    accept(confirm=str(propose_refund().pk))
    outlive_the_lease(time_machine)
    tasks.sweep()
    run_queued_tasks()
    assert Refund.objects.count() == 1


def test_a_slow_turn_that_was_taken_over_is_saved_once(accept, time_machine):
    slow = accept("hello")
    outlive_the_lease(time_machine)
    taken_over = turns.finish(Turn.objects.get())
    assert turns.finish(slow) == taken_over
    assert Message.objects.filter(role="agent").count() == 1


def test_it_gets_the_saved_reply_even_if_its_successor_has_none_yet(accept):
    slow = accept("hello")
    Turn.objects.update(started_at=timezone.now() - turns.lease())

    answer = turns.finish(slow)["answer"]

    assert [reply.text for reply in Message.objects.filter(role="agent")] == [answer]


def test_the_agents_reply_is_dropped_if_staff_take_over_while_it_thinks(accept):
    make_order("A1001")
    turn = accept("Please refund order A1001")
    call_tool("handoff_to_human", summary="Help", session=turn.session_id)
    for event in turns.run_turn(turn):
        Ticket.objects.update(status="claimed")
        if isinstance(event, Finished):
            assert (event.body["stop_reason"], event.body["answer"]) == ("with_staff", "")
    assert turns.finish(accept("yes"))["stop_reason"] == "with_staff"
    assert not Message.objects.filter(role="agent").exists()
    assert not Refund.objects.exists()


def test_memory_is_the_last_six_turns(accept):
    for index in range(8):
        turns.finish(accept(f"hello {index}"))
    asked = [said.text for said in recent_history(accept("now")) if said.role == "buyer"]
    assert asked == [f"hello {index}" for index in range(2, 8)]


def test_memory_is_cut_to_whole_turns(accept):
    for _ in range(4):
        turns.finish(accept("hello " * 333))
    assert [said.role for said in recent_history(accept("now"))] == ["buyer", "agent"] * 2
