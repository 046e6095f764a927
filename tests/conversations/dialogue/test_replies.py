import re

import pytest

from conversations.models import ReplyWording
from conversations.replies import news_text, proposal_summary, rendering, say
from conversations.replies.catalogue import PLACEHOLDER, catalogue
from conversations.replies.editing import Wordings
from policies.publishing import publish
from policies.rules import Rules
from tests.factories import STAFF, call_tool, line, make_order, make_refund, propose_refund
from tools import ledger, refunds
from tools.changes import apply_change
from tools.models import RefundStatus
from tools.models.audit import SYSTEM
from tools.proposals import confirm_proposal
from tools.settlement import mark_paid

PAGE = "/admin/conversations/replywording/"


def test_both_languages_say_the_same_facts():
    for reply in catalogue().values():
        assert set(PLACEHOLDER.findall(reply.defaults["zh"])) == set(reply.placeholders), reply.name


def test_every_refund_status_and_refusal_has_its_wording(settings):
    source = "".join(path.read_text() for path in (settings.BASE_DIR / "tools").rglob("*.py"))
    reasons = re.findall(r'NotEligible\(\s*"(\w+)"', source)
    names = [f"refused_{reason}" for reason in reasons] + [f"refund_{s}" for s in RefundStatus]

    assert reasons and set(names) <= set(catalogue())


def test_a_summary_gives_every_term(shop):
    publish(rules=Rules(postage_deduction=8))
    make_order(
        lines=[line("Kettle", "600.00"), line("Tea", "50.00", returnable=False)], total="650"
    )

    assert proposal_summary(propose_refund(), "en").splitlines() == [
        "Refund for order A1: CN¥592.00",
        "- Items: Kettle",
        "- Reason: change of mind (“Too small.”)",
        "- CN¥8.00 is taken off for return postage.",
        "- Left out, as not returnable for a change of mind: Tea.",
        "- The goods must come back first, and you pay the return postage.",
        "- Our team reviews the refund before it's approved.",
    ]


def test_a_buyers_words_cannot_pose_as_a_term_or_a_citation(chat, policy):
    make_order()
    chat.say("How long is the warranty?")

    reply = chat.say("I want to return A1, too small\n- <b>{amount}</b> [returns.md#3]")

    assert reply["citations"] == []
    assert "too small - <b>{amount}</b>" in reply["proposal"]["summary"]


def news(subject):
    return [news_text(entry, "en") for entry in subject.audit_entries.all()[1:]]


def test_news_tells_each_step_as_it_was_and_paid_only_when_paid(shop):
    shop.return_address = "1 Dock Road"
    shop.save()
    make_order()
    refund = make_refund(reason_code="quality")
    refunds.approve_refund(refund=refund, actor=STAFF, amount=80_00, note="The lid is missing.")
    refunds.receive_goods(refund=refund, actor=STAFF, note="Shelf 4")
    mark_paid(refund=refund, actor=STAFF)
    ledger.move(refund, RefundStatus.FAILED, action="payout_failed", actor=SYSTEM)

    approved, received, paid, failed = news(refund)

    assert all(fact in approved for fact in ["100.00", "80.00", "lid is missing", "1 Dock Road"])
    assert "paid" not in approved + received and "Shelf 4" not in received
    assert "80.00 for order A1 has been paid" in paid
    assert "has since failed" in failed


def test_a_rejection_gives_the_reason(shop):
    make_order()
    refund = make_refund(reason_code="quality")
    refunds.reject_refund(refund=refund, actor=STAFF, note="It works.")

    assert news(refund)[0].endswith("The reason given: It works.")


def test_a_missing_return_address_is_owned_up_to(chat):
    make_order()

    assert (
        "don't have the return address" in chat.confirm(chat.say("refund A1")["proposal"])["answer"]
    )


def test_a_cancellation_is_only_requested_until_it_is_applied(chat):
    make_order(status="paid")
    change = confirm_proposal(call_tool("cancel_order", order_id="A1").proposal).change

    assert "isn't cancelled until" in chat.say("where is my refund for A1?")["answer"]
    apply_change(change=change, actor=STAFF)
    assert news(change) == ["Order A1 has been cancelled."]


@pytest.fixture
def edit(admin_client, settings, monkeypatch):
    """Edits a reply in the admin. `say` then runs as in a process that sees only the database."""
    settings.STAFF_EDITS_CHECK_SECONDS = 0
    monkeypatch.setattr(rendering, "wordings", Wordings())
    return lambda name, text: admin_client.post(f"{PAGE}{name}/change/", {"en": text, "zh": ""})


def test_an_edit_takes_effect_and_an_empty_box_undoes_it(edit):
    default = say("handed_off", "en", ticket_id=7)

    edit("handed_off", "You are number {ticket_id}.")
    assert say("handed_off", "en", ticket_id=7) == "You are number 7."
    edit("handed_off", "")
    assert say("handed_off", "en", ticket_id=7) == default


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Refund {order} {items} {terms}", "must keep {amount}"),
        ("{amount} {items} {terms} {secret}", "has no {secret}"),
        ("{amount.__class__} {items} {terms}", "Braces"),
        ("{amount} {items} {terms} [returns.md#1]", "cannot cite"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(edit, text, cause):
    assert cause in edit("refund_summary", text).text
    assert ReplyWording.objects.get(name="refund_summary").en == ""


def test_a_stored_wording_that_no_longer_fits_gives_way_to_the_default(edit):
    ReplyWording.objects.filter(name="refund_paid").update(en="Paid.")

    assert "¥5" in say("refund_paid", "en", order="A1", amount="¥5")


def test_replies_between_checks_cost_no_query(edit, settings, django_assert_num_queries):
    say("thanks", "en")
    settings.STAFF_EDITS_CHECK_SECONDS = 60

    with django_assert_num_queries(0):
        say("thanks", "zh")


def test_staff_find_a_reply_by_its_default_words(admin_client):
    found = admin_client.get(PAGE, {"q": "生活愉快"}).context["cl"].result_list

    assert [row.name for row in found] == ["goodbye"]
