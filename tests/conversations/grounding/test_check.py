from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grounding import DATA, read_replies, read_scenarios, to_evidence
from conversations.grounding import Evidence, Records, SentenceGate, check, cited_ids

REPLIES = read_replies(DATA / "replies.jsonl")
SCENARIOS = {name: to_evidence(fields) for name, fields in read_scenarios().items()}
DELIVERED = SCENARIOS["delivered"]
quick = settings(max_examples=150, derandomize=True, deadline=None)


def stream(text, evidence, size):
    gate = SentenceGate(evidence)
    shown = "".join(gate.feed(text[at : at + size]) for at in range(0, len(text), size))
    return shown + gate.close(), gate.violations


@pytest.mark.parametrize("true", [True, False])
def test_true_replies_pass_and_false_ones_are_stopped(true):
    replies = [reply for reply in REPLIES if reply.true == true]
    wrong = [reply.text for reply in replies if bool(check(reply.text, reply.evidence)) == true]
    assert wrong == [reply.text for reply in replies if reply.misjudged]


@pytest.mark.parametrize(
    ("text", "kind", "claim"),
    [
        ("It cost ¥1,399.", "amount", "¥1,399"),
        ("Track 78599999999.", "number", "78599999999"),
        ("1月9日签收", "date", "1月9日"),
        ("You have thirty days.", "period", "30 days"),
        ("See [faq.md#1].", "citation", "[faq.md#1]"),
        ("Per our Gold Care Plan, yes.", "citation", "Gold Care Plan"),
        ("详见第九条。", "citation", "第九条"),
        ("Well, it was refunded.", "action", "it was refunded"),
        ("它还在运输中。", "status", "它还在运输中"),
        ("See www.example.com.", "link", "www.example.com."),
        ("It came by DHL.", "carrier", "dhl"),
        ("Call <phone_kqzmhtwr>", "raw", "<phone_kqzmhtwr>"),
    ],
)
def test_a_violation_names_its_kind_and_the_words(text, kind, claim):
    (violation,) = check(text, DELIVERED)
    assert (violation.kind, violation.claim) == (kind, claim)
    assert claim in violation.explain()


def test_records_are_read_only_for_a_claim_of_action_and_only_once():
    calls = []
    evidence = Evidence(
        results=DELIVERED.results,
        today=DELIVERED.today,
        records=lambda: calls.append(1) or Records(),
    )
    check("Order A1001 was delivered. I can refund ¥1,299 if you like.", evidence)
    assert calls == []
    check("I have refunded it. I have cancelled it.", evidence)
    assert calls == [1]


def test_a_refund_of_another_order_backs_nothing():
    paid = {"order_id": "B2", "amount": "5.00", "currency": "CNY", "status": "paid"}
    evidence = Evidence(
        results=DELIVERED.results, today=DELIVERED.today, records=lambda: Records(refunds=[paid])
    )
    assert check("Your order has been refunded.", evidence)


def test_a_refund_made_in_the_shops_own_system_counts():
    order = {"order_id": "A1", "currency": "CNY", "refunded_by_shop": "30.00"}
    evidence = Evidence(results=[("get_order", order)], today=date(2027, 1, 8))
    assert check("¥30 has been refunded.", evidence) == []


def test_a_sentence_of_the_policy_may_be_quoted_but_not_cut_into_a_claim():
    text = "We will reship your order promptly. We write once your refund has been issued."
    passage = {"id": "a.md#1", "document": "a.md", "heading": "", "text": text}
    evidence = Evidence(results=[("query_policy", {"passages": [passage]})], today=date(2027, 1, 8))
    assert check("We will reship your order promptly.", evidence) == []
    assert check("Your refund has been issued.", evidence)


def test_citations_are_listed_in_order_and_once():
    text = "A [b.md#2, a.md#1] B【退货 政策.md#3】[b.md#2] (订单#1001) [#1001] [link](x)"
    assert cited_ids(text) == ["b.md#2", "a.md#1", "退货 政策.md#3"]


def test_the_gate_releases_whole_sentences_only():
    gate = SentenceGate(SCENARIOS["returnable"])
    deltas = ["It was 1,299.", "00 on Jan. ", "5. See [returns.", "md#2]", "。好"]
    released = [gate.feed(delta) for delta in deltas]
    assert released == ["", "", "It was 1,299.00 on Jan. 5.", "", " See [returns.md#2]。"]
    assert gate.close() == "好"


def test_the_gate_releases_nothing_after_a_violation():
    shown, violations = stream("Hello. It cost ¥77. Bye. Bye.", DELIVERED, 3)
    assert (shown, [violation.claim for violation in violations]) == ("Hello.", ["¥77"])


@pytest.mark.parametrize("size", [1, 7])
def test_a_stream_gets_the_verdict_of_the_whole_reply(size):
    for reply in REPLIES:
        shown, violations = stream(reply.text, reply.evidence, size)
        passes = not check(reply.text, reply.evidence)
        assert (shown == reply.text) == (not violations) == passes, reply.text


FRAGMENTS = [
    *"0123456789 .,:-/#¥$%!?。，\n*_[]{}()年月日号点元块天十百万两半已未了٣²İ",
    *("Jan", "no", "A1001", "refunded", "has been ", "order ", "days", "退款", "2027-02-30", "pm"),
]


@quick
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=30).map("".join),
    st.sampled_from(sorted(SCENARIOS)),
    st.integers(1, 9),
)
def test_any_text_gets_the_same_verdict_however_it_is_cut(text, scenario, size):
    evidence = SCENARIOS[scenario]
    shown, violations = stream(text, evidence, size)
    assert (shown, violations) == stream(text, evidence, len(text) + 1)
    assert text.startswith(shown)
    assert bool(violations) == bool(check(text, evidence))


@quick
@given(st.integers(1, 10**8), st.sampled_from(["¥{:,}", "{}元", "CNY {}", "{:,} yuan"]))
def test_an_amount_passes_in_any_spelling_and_a_cent_more_does_not(cents, spelling):
    total = Decimal(cents).scaleb(-2)
    order = {"order_id": "A1", "currency": "CNY", "total": str(total)}
    evidence = Evidence(results=[("get_order", order)], today=date(2027, 1, 8))
    assert not check(f"It came to {spelling.format(total)}.", evidence)
    assert check(f"It came to {spelling.format(total + Decimal('0.01'))}.", evidence)
