import threading

import pytest
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ValidationError

from conversations.intents import Intent, Topic
from conversations.intents.filing import file_example
from conversations.intents.learning import Learner
from conversations.intents.text import split_words
from conversations.models import IntentExample
from tools.masking import mask_text

pytestmark = pytest.mark.django_db
PAGE = "/admin/conversations/intentexample/"


@pytest.fixture
def learner(settings):
    """The classifier of some other process, which sees only the database."""
    settings.STAFF_EDITS_CHECK_SECONDS = 0
    return Learner()


def retrained(learner):
    learner.watch.check()
    for thread in threading.enumerate():
        if thread.name == "intents":
            thread.join()
    return learner


def test_a_filed_message_is_read_that_way_against_the_built_in_examples(learner):
    assert learner.classify("Refund A1001").intent == Intent.REFUND
    file_example(text="Refund A1001", topic=Topic.HANDOFF)
    guess = learner.classify("refund B2002!")
    assert (guess.intent, guess.sure) == (Intent.HANDOFF, True)


def test_similar_messages_learn_from_a_filed_one(learner):
    assert learner.classify("谷子又咕咕了").intent != Intent.ORDER_STATUS
    file_example(text="谷子是不是咕咕了", topic=Topic.ORDER_STATUS)
    assert retrained(learner).classify("谷子又咕咕了").intent == Intent.ORDER_STATUS


def test_chat_does_not_wait_for_retraining(learner):
    learner.prepare()
    file_example(text="👍", topic=Topic.THANKS)
    with learner.training:
        assert learner.classify("👍").topic == Topic.THANKS
        assert learner.classify("where is my parcel").intent == Intent.TRACK_SHIPPING


def test_filing_again_moves_the_example(learner):
    file_example(text="any joy?", topic=Topic.ORDER_STATUS)
    learner.classify("any joy?")
    file_example(text="Any joy", topic=Topic.REFUND_STATUS)
    assert learner.classify("any joy?").intent == Intent.REFUND_STATUS
    assert IntentExample.objects.count() == 1


def test_deleting_an_example_undoes_it(learner):
    example = file_example(text="cancel my order", topic=Topic.STOCK)
    assert retrained(learner).classify("cancel my order").intent == Intent.STOCK
    example.delete()
    assert retrained(learner).classify("cancel my order").intent == Intent.CANCEL_ORDER


def test_messages_between_checks_cost_no_query(learner, settings, django_assert_num_queries):
    settings.STAFF_EDITS_CHECK_SECONDS = 60
    with django_assert_num_queries(1):
        for _ in range(20):
            learner.classify("hello")


@pytest.mark.parametrize("text", [" ", "A1001", "13800138000"])
def test_an_example_needs_words(text):
    with pytest.raises(ValidationError, match="needs words"):
        file_example(text=text, topic=Topic.REFUND)


def test_the_admin_stores_a_message_masked_and_still_recognises_it(admin_client, learner):
    text = "寄到上海市徐汇区漕溪北路100号，电话13800138000"
    admin_client.post(f"{PAGE}add/", {"text": text, "topic": "stock"})
    stored = IntentExample.objects.get().text + LogEntry.objects.get().object_repr
    assert "13800138000" not in stored
    assert "漕溪北路" not in stored
    assert learner.classify(text).intent == Intent.STOCK


def test_a_message_filed_from_its_masked_trace_is_recognised(learner):
    text = "寄到上海市徐汇区漕溪北路100号，电话13800138000"
    file_example(text=mask_text(text), topic=Topic.STOCK)
    assert learner.classify(text).intent == Intent.STOCK


def test_the_marks_of_masking_are_not_learned_as_words():
    assert split_words(mask_text("any joy li@example.com 13800138000")) == ["any", "joy"]


def test_the_admin_changes_an_examples_topic(admin_client, learner):
    example = file_example(text="any joy?", topic=Topic.ORDER_STATUS)
    learner.classify("any joy?")
    admin_client.post(f"{PAGE}{example.pk}/change/", {"topic": "stock"})
    assert learner.classify("any joy?").intent == Intent.STOCK


def test_the_add_form_takes_the_message_from_the_address(admin_client):
    page = admin_client.get(f"{PAGE}add/", {"text": "<b>any joy?"})
    assert "&lt;b&gt;any joy?</textarea>" in page.text


def test_the_list_shows_how_a_message_is_read(admin_client):
    page = admin_client.get(PAGE, {"q": "where's my parcel"})
    assert "<strong>Track a parcel</strong>" in page.text
