import json
from contextlib import suppress
from itertools import pairwise

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from conversations.engines.llm.completion import Completion
from conversations.engines.llm.failures import ModelFailure
from conversations.engines.llm.text import ReplyText
from conversations.placeholders import Placeholders
from conversations.replies import say
from conversations.replies.catalogue import catalogue
from conversations.replies.editing import wordings
from tests.chat import Chat
from tests.factories import make_order
from tests.fuzz.inputs import TEXTS, altered, fuzz, phrases
from tests.model_server import USAGE, delta, fragment
from tools.models import Refund, Ticket

STREAM = [
    delta(role="assistant", content="One moment.", reasoning_content="Hm."),
    fragment(index=0, id="call_1", name="get_order", arguments='{"order_id"'),
    fragment(index=0, arguments=': "A1"}', extra_content={"signature": "s"}),
    delta(finish_reason="tool_calls"),
    {"choices": [], "usage": USAGE},
]
WORDS = [" ", " ", "A1", "refund", "only", "of", "kettle", "last", "address to", "tracking", "$"]
WORDS += [*"¥.,%0139退元块半两十百千万个件第单", "退款", "地址改成", "broken", "cancel", "half"]


@fuzz
@given(altered(STREAM))
def test_any_stream_of_a_model_fails_cleanly_or_gives_a_message_that_can_be_stored(chunks):
    completion = Completion()

    with suppress(ModelFailure):
        for chunk in chunks:
            completion.add(chunk)
        completion.finish()
        stored = json.dumps(completion.message(), ensure_ascii=False).encode()
        assert b"\\u0000" not in stored.replace(b"\\\\", b"")
    assert completion.tokens().completion_tokens >= 0


@fuzz
@given(phrases(["<think>", "</think>", "<", " ", "\n", "Hello.", "<PHONE_", "1", ">"]), st.data())
def test_a_reply_is_the_same_wherever_its_stream_is_cut(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))

    def read(pieces):
        reply = ReplyText("The prompt.", Placeholders())
        return "".join(map(reply.feed, pieces)) + reply.close()

    assert read(text[start:end] for start, end in pairwise([0, *cuts, len(text)])) == read([text])


@pytest.fixture
def order(shop, settings):
    settings.SHOPAGENT_CHAT_RATE = "100000/min"
    return make_order()


@fuzz
@given(message=phrases(WORDS))
def test_any_first_message_is_answered_or_refused_and_moves_no_money(order, message):
    Ticket.objects.all().delete()

    response = Chat("B1").post(question=message)

    if response.status_code != 400:
        assert response.json()["finished"] and response.json()["answer"]
    assert not Refund.objects.exists()


@fuzz
@given(name=st.sampled_from(sorted(catalogue())), fact=TEXTS, data=st.data())
def test_any_wording_is_refused_or_shows_each_fact_that_it_names(name, fact, data):
    reply = catalogue()[name]
    named = [f"{{{placeholder}}}" for placeholder in reply.placeholders]
    text = " ".join([*named, data.draw(phrases([*named, *"{}\n%\\", "{0}", "{a.b}", "Hello"]))])
    facts = dict.fromkeys(reply.placeholders, f"«{{amount}}{fact}")

    with suppress(ValidationError), pytest.MonkeyPatch.context() as patch:
        reply.validate(text)
        patch.setattr(wordings, "text", lambda *which: text)
        assert say(name, "en", **facts).count("«{amount}") == text.count("{")
