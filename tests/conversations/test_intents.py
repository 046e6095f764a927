from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.intents import Intent, Topic, classify
from conversations.intents.classifier import Classifier, Example, built_in_examples
from conversations.intents.text import split_words
from policies.text import normalise


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("你好，我那个台灯发货了没有", "order_status"),
        ("hello sir when my parcel will reach", "track_shipping"),
        ("上面写着已签收，可是我没有收到啊", "not_received"),
        ("show me all of my orders", "list_orders"),
        ("这个台灯我想退货", "refund"),
        ("how much would I get back for A1001?", "refund_quote"),
        ("我的退款怎么还没到", "refund_status"),
        ("I changed my mind, please refund all of PW4003", "refund"),
        ("Please refund order A1, I no longer need it", "refund"),
        ("please withdraw my return request", "withdraw_refund"),
        ("I sent it back, the number is SF1234567890", "return_tracking"),
        ("刚下的订单帮我取消一下", "cancel_order"),
        ("改成 上海市徐汇区漕溪北路100号 张三 13800138000", "change_address"),
        ("is the green teapot in stock", "stock"),
        ("麻烦给我转人工", "handoff"),
        ("your service is terrible", "complaint"),
        ("ok thank you very much", "thanks"),
        ("which teapot would you recommend", "other"),
    ],
)
def test_reads_a_new_wording(text, topic):
    guess = classify(text)
    assert (guess.topic, guess.sure, guess.also) == (topic, True, None)


@pytest.mark.parametrize(
    "text", ["先别退", "先不要退款", "不要取消订单", "don't refund yet", "Do NOT cancel A1001!"]
)
def test_a_refusal_is_not_a_request(text):
    assert classify(text).topic == Topic.NEVER_MIND


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("don't cancel my order, where is it", "track_shipping"),
        ("别取消，我要改地址", "change_address"),
        ("不喜欢，退款", "refund"),
        ("怎么还不给我退款", "refund_status"),
    ],
)
def test_a_negation_reaches_only_what_it_refuses(text, intent):
    assert classify(text).intent == intent


@pytest.mark.parametrize("text", ["退款规则是什么", "how do refunds work", "退货的运费谁出"])
def test_a_question_about_refunds_is_not_a_request_for_one(text):
    assert classify(text).intent == Intent.POLICY


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("where is my order and can I change the address", "track_shipping", "change_address"),
        ("has it shipped? can I cancel it?", "order_status", "cancel_order"),
        ("cancel A1001 and refund A1002", "cancel_order", "refund"),
        ("我的快递到哪了，另外水壶还有货吗", "track_shipping", "stock"),
        ("东西坏了，我要退货，运费谁出", "refund", "policy"),
        ("你们太垃圾了，我要退款", "refund", "complaint"),
    ],
)
def test_finds_two_requests(text, first, second):
    guess = classify(text)
    assert (guess.topic, guess.also.topic) == (first, second)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("it never arrived and I want my money back", "refund"),
        ("cancel my order and give me a refund", "cancel_order"),
        ("一直不发货，取消吧", "cancel_order"),
        ("I ordered this morning and now I need to cancel", "cancel_order"),
        ("快递在路上了，地址还能不能改", "change_address"),
    ],
)
def test_a_reason_is_not_a_second_request(text, intent):
    guess = classify(text)
    assert (guess.intent, guess.also) == (intent, None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("refnud my order", "refund my order"),
        ("where is my pacakge", "where is my package"),
        ("我的訂單什麼時候發貨", "我的订单什么时候发货"),
        ("ＲＥＦＵＮＤ　ｐｌｅａｓｅ", "refund please"),
    ],
)
def test_reads_what_was_meant(typed, meant):
    assert classify(typed) == classify(meant)


@pytest.mark.parametrize(
    "number", ["A1001", "#1001", "SO-2027-0001", "138-0013-8000", "$1,059.90", "59.90元", "a@b.cn"]
)
@pytest.mark.parametrize("text", ["refund {} please", "{} 到哪了"])
def test_numbers_do_not_sway_it(text, number):
    assert classify(text.format(number)) == classify(text.format(""))


@pytest.mark.parametrize("text", ["", "A1001", "👍", "???"])
def test_is_unsure_without_words(text):
    assert (classify(text).intent, classify(text).sure) == (Intent.OTHER, False)


def test_finds_the_request_at_the_end_of_a_long_message():
    assert classify("la " * 5000 + ". Please cancel my order.").intent == Intent.CANCEL_ORDER


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("退货吗，? and\ud800")))
def test_any_text_gets_a_consistent_guess(text):
    guess = classify(text)
    assert guess.topic.intent == guess.intent
    assert guess.intent not in guess.alternatives


def test_normalise_folds_width_script_and_case():
    assert normalise("退貨 Ａ１００１，OK") == "退货 a1001,ok"


def test_no_wording_is_filed_under_two_topics():
    topics = defaultdict(set)
    for text, topic in built_in_examples():
        topics[" ".join(split_words(text))].add(topic)
    assert [wording for wording in topics if len(topics[wording]) > 1] == []


def test_one_more_example_leaves_unrelated_messages_as_they_were():
    examples = built_in_examples()
    known, unseen = examples[::2], [example.text for example in examples[1::2]]
    before, after = Classifier(known), Classifier([*known, Example("volcanoes", Topic.OTHER)])

    changed = [text for text in unseen if before.read(text).topic != after.read(text).topic]

    assert len(changed) <= len(unseen) // 200
