from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connections

from conversations import inbox
from conversations.models import Message, Session
from tests.admin.staff import Staff, url_of
from tests.chat import Chat
from tests.factories import STAFF, make_order
from tests.photos import image
from tools.errors import Conflict
from tools.models import Actor, ActorKind, Refund, Ticket

PERSON = "I want to talk to a person"


@pytest.fixture
def ticket(chat):
    chat.say(PERSON)
    return Ticket.objects.get()


@pytest.fixture
def colleague(db):
    return Staff.who_may("view_ticket", "change_ticket", "view_session")


def write(staff, ticket, text, kind="reply"):
    response = staff.client.post(f"{url_of(ticket)}/write/", {"kind": kind, "text": text})
    ticket.refresh_from_db()
    return response


def actions(ticket):
    return [entry.action for entry in ticket.audit_entries.all()]


def test_the_agent_helps_until_the_claim_and_again_after_the_close(staff, chat, ticket):
    assert chat.say("Hello")["answer"]
    staff.press("claim", ticket)
    assert chat.say("My kettle hums")["stop_reason"] == "with_staff"
    assert "My kettle hums" in staff.open(ticket).text
    write(staff, ticket, "Which tune?")
    staff.press("close", ticket)

    assert [(said["role"], said["notice"]) for said in chat.messages()[-4:]] == [
        ("agent", "joined"),
        ("buyer", None),
        ("staff", None),
        ("agent", "left"),
    ]
    assert chat.say("Hello")["answer"]
    assert actions(ticket) == ["opened", "claimed", "replied", "closed"]


def test_a_ticket_that_is_handed_back_waits_again_and_the_agent_answers(staff, chat, ticket):
    write(staff, ticket, "One moment.")
    assert (staff.rows("tools/ticket"), staff.rows("tools/ticket", tab="mine")) == ([], [ticket])

    staff.press("hand_back", ticket)

    assert (staff.rows("tools/ticket"), ticket.assignee) == ([ticket], "")
    assert "back in the queue" in chat.messages()[-1]["text"]
    assert chat.say("Hello")["answer"]


def test_urgent_tickets_come_first_and_then_the_longest_wait(staff, ticket):
    Chat("B2").say(PERSON)
    Chat("B3").say(PERSON)
    Ticket.objects.filter(buyer_id="B3").update(urgency="high")

    assert [row.buyer_id for row in staff.rows("tools/ticket")] == ["B3", "B1", "B2"]


@pytest.mark.parametrize("photo", [False, True])
def test_the_wait_ends_with_a_reply_and_starts_with_the_buyers_answer(staff, chat, ticket, photo):
    write(staff, ticket, "How can I help?")
    assert ticket.waiting_since is None

    if photo:
        chat.client.post(f"/api/sessions/{chat.session_id}/photos", image(), "image/jpeg")
    else:
        chat.say("It leaks")

    assert Ticket.objects.get().waiting_since


def test_of_two_people_who_saw_it_waiting_one_gets_it(staff, colleague, ticket):
    page = colleague.open(ticket)
    staff.press("claim", ticket)

    assert "nothing was done" in colleague.press("claim", ticket, page=page).text
    refused = write(colleague, ticket, "Hello")
    assert (refused.status_code, refused.text) == (409, "admin has this ticket.")
    assert not Message.objects.filter(role="staff").exists()


def test_claims_at_the_same_moment_give_one_holder(transactional_db, ticket):
    start = Barrier(8)

    def claim(number):
        as_read = Ticket.objects.get()
        start.wait()
        try:
            inbox.claim(ticket=as_read, actor=Actor(ActorKind.STAFF, f"clerk{number}"))
        except Conflict:
            return None
        finally:
            connections.close_all()
        return as_read.assignee

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(claim, range(8))))

    assert winners == [Ticket.objects.get().assignee]
    assert Message.objects.filter(notice="joined").count() == 1


def test_a_colleagues_ticket_can_be_taken_over(staff, colleague, ticket):
    staff.press("claim", ticket)
    assert colleague.buttons(ticket) == ["take", "close"]

    colleague.press("take", ticket)

    assert [write(each, ticket, "Hello").status_code for each in (staff, colleague)] == [409, 204]
    assert Message.objects.filter(notice="joined").count() == 1


def test_a_note_is_for_staff_only(staff, colleague, chat, ticket):
    write(staff, ticket, "Third claim this month.", kind="note")

    assert "Third claim" in colleague.open(ticket).text
    assert "Third claim" not in str(chat.messages())
    assert ticket.status == "open"


@pytest.mark.parametrize("text", [" ", "\0", "x" * 4001], ids=["blank", "nul", "long"])
def test_a_bad_reply_is_refused_and_claims_nothing(staff, ticket, text):
    assert (write(staff, ticket, text).status_code, ticket.status) == (400, "open")


def test_a_closed_ticket_takes_no_reply(staff, ticket):
    staff.press("close", ticket)

    assert write(staff, ticket, "Hello").text == "This ticket is already closed."


def test_a_ticket_whose_conversation_is_erased_can_still_be_closed(staff, ticket):
    Session.objects.all().delete()

    assert write(staff, ticket, "Hello").status_code == 409
    staff.press("close", ticket)
    assert ticket.status == "closed"


def test_staff_take_over_a_session_that_has_no_ticket(staff, chat):
    chat.say("My kettle hums")

    page = staff.press("take_over", Session.objects.get())

    ticket = page.context["ticket"]
    assert (ticket.assignee, ticket.summary) == ("admin", "My kettle hums")
    assert chat.say("Hello?")["stop_reason"] == "with_staff"


@pytest.mark.parametrize("leave", [None, inbox.close, inbox.hand_back])
def test_a_yes_meant_for_staff_confirms_nothing(chat, leave):
    make_order("A1001")
    assert chat.say("Please refund order A1001")["proposal"]
    ticket = inbox.take_over(session=Session.objects.get(), actor=STAFF)
    inbox.reply(ticket=ticket, actor=STAFF, text="Would you like a new one instead?")
    if leave:
        leave(ticket=ticket, actor=STAFF)

    chat.say("yes")

    assert not Refund.objects.exists()


def test_viewing_allows_no_action(ticket):
    reader = Staff.who_may("view_ticket", "view_session")

    pressed = [reader.press(name, ticket) for name in ("claim", "take", "hand_back", "close")]
    pressed += [write(reader, ticket, "Hello", kind) for kind in ("reply", "note")]
    pressed += [reader.press("take_over", Session.objects.get()), reader.reveal(ticket)]
    pressed += [Staff.who_may().get("tools/ticket/pulse")]

    assert {response.status_code for response in pressed} == {403}
    assert actions(ticket) == ["opened"]


def test_a_guests_contact_shows_only_once_revealed(staff):
    guest = Chat(None)
    guest.say(PERSON)
    guest.say("wen@example.com")
    ticket = Ticket.objects.get()

    assert "wen@example" not in staff.open(ticket).text
    assert "wen@example.com" in staff.reveal(ticket).text


def test_the_pulse_changes_with_the_conversation(staff, chat, ticket):
    def pulse():
        return staff.get("tools/ticket/pulse", ticket=ticket.pk).text

    pulses = [pulse()]
    chat.say("Hello")
    pulses.append(pulse())
    write(staff, ticket, "Seen.", kind="note")

    assert len({*pulses, pulse()}) == 3


def test_an_idle_poll_takes_four_queries(staff, chat, ticket, django_assert_max_num_queries):
    write(staff, ticket, "Hello")

    with django_assert_max_num_queries(5):
        latest = chat.messages()[-1]
    assert latest["text"] == "Hello"
    with django_assert_max_num_queries(4):
        assert chat.messages(after=latest["id"]) == []
