import pytest

from conversations import turns
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.models import Session
from tests.chat import Chat
from tests.factories import STAFF, make_order
from tools.models import Refund
from tools.refunds import approve_refund, receive_goods, reject_refund
from tools.settlement import mark_paid
from tools.shops import update_shop

REQUEST = "Please refund order A1001, I changed my mind."


@pytest.fixture
def proposal(chat):
    make_order("A1001", total="900.00")
    reply = chat.say(REQUEST)
    assert (reply["awaiting"], reply["proposal"]["amount"]) == ("confirmation", "900.00")
    return reply["proposal"]


def test_confirming_twice_refunds_once(chat, proposal):
    assert not Refund.objects.exists()
    chat.confirm(proposal)
    chat.confirm(proposal)
    assert [refund.amount for refund in Refund.objects.all()] == [900_00]


@pytest.mark.parametrize("word", ["yes", " Yes! ", "确认", "確認。"])
def test_a_bare_yes_confirms(chat, proposal, word):
    assert chat.say(word)["awaiting"] is None
    assert Refund.objects.count() == 1


@pytest.mark.parametrize("words", ["确认？", "yes but only half", "no", "不确认", "not yes"])
def test_anything_else_does_not(chat, proposal, words):
    chat.say(words)
    assert not Refund.objects.exists()


def test_a_yes_counts_only_as_the_very_next_message(chat, proposal):
    chat.say("Where is my parcel?")
    chat.say("yes")
    assert not Refund.objects.exists()


def test_a_yes_sent_before_the_proposal_was_shown_confirms_nothing(shop):
    make_order("A1001")
    burst = [
        accept_message(
            shop=shop, sender=Sender("B1"), request=ChatRequest(question=text, session_id="s")
        )
        for text in ("A1001 我要退款", "确认")
    ]
    asked, too_early = map(turns.finish, burst)
    assert too_early["proposal"]["id"] == asked["proposal"]["id"]
    assert not Refund.objects.exists()


def test_a_declined_proposal_cannot_be_confirmed(chat, proposal):
    chat.send(decline=proposal["id"])
    chat.confirm(proposal)
    assert not Refund.objects.exists()
    assert chat.messages()[1]["proposal"]["status"] == "declined"


def test_a_changed_price_is_shown_as_a_new_proposal(chat, proposal):
    make_order("A1001", total="700.00")
    reply = chat.confirm(proposal)
    assert (reply["awaiting"], reply["proposal"]["amount"]) == ("confirmation", "700.00")
    assert not Refund.objects.exists()


@pytest.mark.parametrize("stranger", ["B2", ""])
def test_somebody_elses_proposal_looks_like_none(proposal, stranger):
    theirs, missing = (Chat(stranger).post(confirm=id) for id in (proposal["id"], "nothing"))
    assert (theirs.status_code, theirs.json()) == (404, missing.json())


def test_the_buyer_is_told_each_outcome_once(shop, chat, proposal):
    update_shop(shop=shop, actor=STAFF, return_address="Unit 4, Canal Yard")
    seen = chat.confirm(proposal)["reply_id"]
    refund = Refund.objects.get()
    for step in (approve_refund, receive_goods, mark_paid):
        step(refund=refund, actor=STAFF)
    approved, _received, paid = chat.messages(after=seen)
    assert "Unit 4, Canal Yard" in approved["text"]
    assert "900.00" in paid["text"]
    assert chat.messages(after=paid["id"]) == []


def test_the_buyer_is_told_why_a_refund_was_rejected(chat, proposal):
    chat.confirm(proposal)
    reject_refund(refund=Refund.objects.get(), actor=STAFF, note="The seal is broken.")
    assert "The seal is broken." in chat.messages()[-1]["text"]


def test_a_yes_to_a_staff_members_question_confirms_nothing(chat, proposal):
    session = Session.objects.get()
    session.messages.create(
        role="staff", text="Is it unopened?", turn_number=1, created_at=session.created_at
    )
    assert chat.say("yes")["awaiting"] == "confirmation"
    assert not Refund.objects.exists()
