from datetime import timedelta

import time_machine
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tests.factories import STAFF, make_order, make_refund
from tests.model_server import USAGE
from tools.keys import create_api_key


def scrape(api):
    text = api.get("/metrics", headers={"Accept": "text/plain"}).text
    return {
        " ".join([sample.name.removeprefix("shopagent_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_metrics_need_a_key_with_their_scope(db, client):
    _key, secret = create_api_key(name="other", scopes=["traces"], actor=STAFF)

    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": f"Api-Key {secret}"}).status_code == 403


def test_they_count_recent_turns_and_what_waits(api, chat, django_assert_num_queries):
    make_order("A1001", total="600.00")
    chat.say("Where is order A1001?")
    chat.say("I want to talk to a person.")
    make_refund("A1001")

    with django_assert_num_queries(10):
        figures = scrape(api)

    assert figures["turns_5m final_answer"] == 2
    assert figures["tool_turns_5m handoff_to_human"] == 1
    assert figures["open_refunds in_review"] == figures["open_tickets open"] == 1
    assert (figures["mode auto"], figures["worker_up"], figures["open_refunds failed"]) == (1, 0, 0)
    assert figures["turn_latency_5m_seconds 0.99"] >= figures["turn_latency_5m_seconds 0.5"]

    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        figures = scrape(api)

    assert figures["turns_5m final_answer"] == 0
    assert figures["open_refunds_oldest_seconds in_review"] >= 360


def test_they_count_what_the_model_used(api, chat, model):
    model.script("Hello.")
    chat.say("Tell me something.")

    figures = scrape(api)

    assert figures["tokens_5m prompt"] == USAGE["prompt_tokens"]
    assert figures["tokens_today"] == USAGE["prompt_tokens"] + USAGE["completion_tokens"]
    assert figures["engine_turns_5m llm"] == figures["model_calls_5m"] == 1
