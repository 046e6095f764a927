"""Buyers who speak of a refund or a cancellation, and may or may not be asking for one."""

import pytest

from policies.publishing import publish
from tools.models import Proposal, ProposalStatus

pytestmark = pytest.mark.usefixtures("orders")


@pytest.mark.parametrize(
    "message",
    [
        "my friend told me to cancel A4 but I want to keep it",
        "my brother wants me to cancel but I still want the rug",
        "I was about to return A1, but I've decided not to",
        "cancel A4. Actually no, keep it",
        "I thought about returning the kettle but it has grown on me",
        "I never asked you to cancel A4",
        "if A4 hasn't shipped by Monday I'll cancel",
        "did you cancel A4?",
        "return the kettle, no, never mind",
        "the kettle isn't damaged, I'm only checking",
        "the packaging was torn but the mugs are fine",
        "I don't want a refund, I want a replacement kettle",
        "室友劝我取消 A4，可是我还想要",
        "本来要退面碗的，现在不退了",
        "我没说要取消 A4",
        "A4 再不发货我就取消",
    ],
)
def test_what_is_not_asked_for_is_not_proposed(chat, message):
    assert chat.say(message)["proposal"] is None


@pytest.mark.parametrize(
    ("message", "amount"),
    [
        ("my friend told me to cancel A4, so please cancel it", "100.00"),
        ("if it's not too late I'll cancel A4", "100.00"),
        ("if A4 hasn't shipped, cancel it", "100.00"),
        ("return A2 but keep the mugs", "40.00"),
        ("I wanted to cancel A4 but couldn't find the button", "100.00"),
        ("A1 不想要了退款", "100.00"),
        ("A1 is scratched, refund me 20 yuan, I'll keep it", "20.00"),
        ("refund A1, I don't want to keep it", "100.00"),
        ("A2 退 mug，面碗不退了", "60.00"),
        ("Can I return A1? If so, please refund it.", "100.00"),
        ("Is A1 returnable? If it is, go ahead", "100.00"),
        ("A1 能退吗？可以的话就帮我办了", "100.00"),
        ("A1 能退吗，行的话退掉", "100.00"),
        ("A1 可以退货吗，我要退款", "100.00"),
    ],
)
def test_what_is_asked_for_is_proposed(chat, message, amount):
    assert chat.say(message)["proposal"]["amount"] == amount


def test_a_second_thought_declines_the_open_proposal(chat):
    chat.say("return the kettle")
    chat.say("I meant to return the kettle, but I'll keep it")

    assert Proposal.objects.get().status == ProposalStatus.DECLINED


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("A1 不想要了，能退吗", "refund"),
        ("A4 不想要了，能退吗", "cancel"),
        ("面碗用不着了，可以退吗", "refund"),
        ("Can I return A1? If so, how much would I get?", "refund"),
        ("what happens if I cancel A4?", "cancel"),
    ],
)
def test_asking_leave_brings_a_quote_that_a_yes_takes_up(chat, message, kind):
    reply = chat.say(message)

    assert (reply["intent"], reply["proposal"]) == ("refund", None)
    assert chat.say("yes")["proposal"]["kind"] == kind


@pytest.mark.parametrize(
    ("message", "cited"),
    [
        ("申请退款后钱退到哪里了", True),
        ("审核通过之后退款多久能到", True),
        ("where does the money go once you refund me?", True),
        ("我的退款到哪了", False),
        ("申请退款后一直没到账", False),
    ],
)
def test_how_refunds_are_paid_is_a_question_for_the_policy(chat, message, cited):
    publish(
        documents={
            "en.md": "## How refunds are paid\n\nRefunds go to the card that you paid with.",
            "zh.md": "## 退款方式\n\n退款原路退回，5 个工作日内到账。",
        }
    )
    chat.confirm(chat.say("refund A1")["proposal"])

    reply = chat.say(message)

    assert (bool(reply["citations"]), "100.00" in reply["answer"]) == (cited, not cited)
