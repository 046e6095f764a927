"""The rules stay at 7 and 15 days, while the published text promises more."""

import pytest
from django.urls import reverse

from policies.publishing import publish
from policies.rules import Rules
from tests.factories import call_tool, days_ago, make_order, make_refund
from tests.model_server import calls
from tools.models import Refund

pytestmark = pytest.mark.usefixtures("shop")

ENGLISH = "## Returns\n\nYou can return goods within 30 days of delivery."
CHINESE = "## 退货\n\n签收后三十天内可以无理由退货。"


def outcome(reason_code):
    result = call_tool("quote_refund", order_id="A1", reason_code=reason_code)
    if not result.ok:
        return result.data["reason"]
    review = make_refund(reason_code=reason_code).decision["review"]
    return "promised" if "promised" in review else "in_time"


@pytest.mark.parametrize(
    ("text", "reason_code", "day", "expected"),
    [
        (ENGLISH, "changed_mind", 7, "in_time"),
        (ENGLISH, "changed_mind", 8, "promised"),
        (ENGLISH, "changed_mind", 30, "promised"),
        (ENGLISH, "changed_mind", 31, "too_late"),
        (ENGLISH, "quality", 20, "promised"),
        (CHINESE, "changed_mind", 10, "promised"),
        ("Return faulty goods within 60 days.", "quality", 60, "promised"),
        ("Return faulty goods within 60 days.", "quality", 61, "too_late"),
        ("Return faulty goods within 60 days.", "changed_mind", 10, "too_late"),
        ("质量问题 30 天内可以退货。", "wrong_item", 20, "promised"),
        ("Return goods within two weeks.", "changed_mind", 14, "promised"),
        ("Return goods within two weeks.", "changed_mind", 15, "too_late"),
        ("You have a month to return anything.", "changed_mind", 30, "promised"),
        ("签收后一个月内可以退货。", "changed_mind", 30, "promised"),
        ("Faulty goods are repaired for 12 months.", "quality", 20, "too_late"),
        ("Return goods within 3 days.", "changed_mind", 5, "in_time"),
        (ENGLISH.replace("30 days", "7 days, or 30 days"), "changed_mind", 8, "promised"),
        ("30 天内可以无理由退货，退款 7 天内到账。", "changed_mind", 10, "promised"),
        ("7 天内可以无理由退货，退款 15 天内到账。", "changed_mind", 10, "too_late"),
        ("7 天内可以无理由退货，质量问题 15 天内可以退货。", "changed_mind", 10, "too_late"),
    ],
)
def test_only_what_neither_rule_nor_text_admits_is_refused(text, reason_code, day, expected):
    publish(documents={"returns.md": text})
    make_order(delivered_at=days_ago(day))
    assert outcome(reason_code) == expected


def test_a_later_text_promises_nothing_for_an_older_order(time_machine):
    publish(documents={"returns.md": ENGLISH.replace("30", "7")})
    time_machine.move_to(days_ago(-30))
    make_order(delivered_at=days_ago(10))
    publish(documents={"returns.md": ENGLISH})
    assert outcome("changed_mind") == "too_late"


@pytest.mark.parametrize(("payer", "is_cited"), [("shop", True), ("buyer", False)])
def test_the_promise_is_cited_unless_it_contradicts_the_postage(payer, is_cited):
    text = f"{ENGLISH} Returns are free."
    publish(documents={"returns.md": text}, rules=Rules(postage_payer=payer))
    make_order(delivered_at=days_ago(10))
    decision = make_refund().decision
    assert (decision["review"], bool(decision["clause"])) == (["promised"], is_cited)


@pytest.mark.parametrize("engine", ["builtin", "llm"])
@pytest.mark.parametrize(
    ("text", "question", "told"),
    [(ENGLISH, "I want to return order A1", "reviews"), (CHINESE, "订单 A1 我要退货", "人工审核")],
)
def test_a_person_decides_and_sees_why(chat, admin_client, request, engine, text, question, told):
    publish(documents={"returns.md": text})
    make_order(delivered_at=days_ago(10))
    if engine == "llm":
        request.getfixturevalue("model").script(calls("create_refund", order_id="A1", reason="-"))

    offer = chat.say(question)
    chat.confirm(offer["proposal"])

    refund = Refund.objects.get()
    page = admin_client.get(reverse("admin:tools_refund_change", args=[refund.pk])).text
    assert (offer["engine"], refund.status, refund.automatic) == (engine, "in_review", False)
    assert told in offer["answer"]
    assert "It is too late by the rules, but in time" in page
    assert "returns.md#1" in page


@pytest.mark.parametrize(
    "refusal", ["It is too late to return A1.", "The return window has closed.", "已超过退货期。"]
)
def test_a_model_may_not_refuse_it(chat, model, refusal):
    publish(documents={"returns.md": ENGLISH})
    make_order(delivered_at=days_ago(10))
    admitted = "You can return A1 within 30 days [returns.md#1]."
    model.script(calls("quote_refund", order_id="A1"), refusal, admitted)

    assert chat.say("I want to return order A1")["answer"] == admitted
