import pytest

from conversations import routing
from conversations.engines.base import EngineError, Step
from conversations.models import Session, UnansweredQuestion
from tests.chat import Chat
from tools.models import Refund, Ticket
from tools.results import ToolCall

QUESTIONS = "/admin/conversations/unansweredquestion/"


def test_a_policy_answer_cites_its_passage_and_lists_its_table(chat, policy):
    reply = chat.say("How long is the warranty?")

    assert "- Kettles: 2 years" in reply["answer"]
    assert [citation["id"] for citation in reply["citations"]] == ["returns.md#3"]


@pytest.mark.parametrize(("answer", "tickets"), [("yes", 1), ("好", 1), ("no thanks", 0)])
def test_without_a_passage_a_person_is_offered(chat, policy, answer, tickets):
    assert chat.say("Can I get an invoice?")["citations"] == []

    chat.say(answer)

    assert Ticket.objects.count() == tickets


def test_anger_brings_the_offer_of_a_person_and_an_urgent_ticket(chat):
    assert chat.say("你们太差劲了，我要投诉")["choices"] == ["转人工客服"]

    chat.say("好")

    assert Ticket.objects.get().urgency == "high"


@pytest.mark.parametrize(
    "complaint",
    [
        "You took the money twice for A1, please refund one",
        "There is a duplicate charge on my statement",
        "I've been billed for order A1 twice",
        "A1 重复扣款了，退给我",
        "这单扣了我两笔",
    ],
)
def test_a_double_charge_goes_to_a_person_and_returns_no_goods(chat, complaint):
    assert chat.say(complaint)["proposal"] is None

    chat.say("yes")

    assert (Ticket.objects.count(), Refund.objects.count()) == (1, 0)


def test_two_failures_in_a_row_bring_the_offer_of_a_person(chat):
    first, second = chat.say("write me a poem"), chat.say("where is order Z9")

    assert "Talk to a person" not in first["choices"]
    assert "Talk to a person" in second["choices"]


def test_asking_for_a_person_five_times_gives_one_ticket(chat):
    replies = [chat.say("I want to talk to a person") for _ in range(5)]

    assert Ticket.objects.count() == 1
    assert {reply["awaiting"] for reply in replies} == {"staff"}


@pytest.fixture
def model_fails_after(monkeypatch):
    def script(call):
        class Failing:
            name, trusted = "llm", False

            def step(self, situation):
                if situation.exchanges:
                    raise EngineError
                yield from ()
                return Step(tool_calls=(call,))

        monkeypatch.setattr(routing, "choose_engine", lambda situation: Failing())

    return script


@pytest.mark.parametrize("message", ["where is A3?", "I want to talk to a person"])
def test_taking_over_tells_of_the_models_ticket_once(chat, orders, model_fails_after, message):
    model_fails_after(ToolCall.of("handoff_to_human", summary="Needs help."))

    reply = chat.say(message)

    assert reply["answer"].count("ticket") == 1
    assert Ticket.objects.get().summary == "Needs help."


def test_taking_over_does_not_record_a_tracking_number_again(chat, orders, model_fails_after):
    chat.confirm(chat.say("refund A1")["proposal"])
    model_fails_after(ToolCall.of("add_return_tracking", order_id="a1", tracking_number="SF123456"))

    reply = chat.say("I have sent it back, tracking number SF123456")

    assert reply["answer"].count("SF123456") == 1
    assert Refund.objects.get().audit_entries.filter(action="tracking_given").count() == 1


def test_unanswered_questions_are_masked_and_go_with_their_session(chat, policy):
    chat.say("Can I get an invoice sent to jo@example.com?")
    chat.say("How long is the warranty?")
    chat.say("write me a poem")

    assert UnansweredQuestion.objects.get().text == "Can I get an invoice sent to [email]?"
    Session.objects.all().delete()
    assert not UnansweredQuestion.objects.exists()


def test_staff_see_the_most_asked_first_and_dismiss_every_asking(shop, policy, admin_client):
    for question in "可以开发票吗", "可以开发票吗？", "Do you ship abroad?":
        Chat("").say(question)

    top, other = admin_client.get(QUESTIONS).context["cl"].result_list
    admin_client.post(QUESTIONS, {"action": "dismiss", "_selected_action": [top.pk]})

    assert (top.times, other.times) == (2, 1)
    assert list(UnansweredQuestion.objects.all()) == [other]
