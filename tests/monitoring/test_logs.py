import io
import json
import logging

import pytest

from conversations.models import Turn
from shopagent_site.logs import MaskedJsonFormatter
from tests.model_server import error


@pytest.fixture
def log():
    handler = logging.StreamHandler(stream := io.StringIO())
    handler.setFormatter(MaskedJsonFormatter())
    logging.root.addHandler(handler)
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    logging.root.removeHandler(handler)


def test_a_line_has_its_turns_trace_id_and_is_masked(chat, model, log):
    model.script(error(401, "No account for ann@shop.example"))

    reply = chat.say("Tell me something.")
    logging.getLogger("any").warning("Afterwards.")

    during, after = log()
    assert (during["trace_id"], "trace_id" in after) == (reply["trace_id"], False)
    assert during["message"].endswith("No account for [email]")


def test_a_streamed_turn_logs_its_end_under_its_trace_id(transactional_db, chat, log, caplog):
    caplog.set_level("INFO", "conversations")

    _name, reply = chat.stream("Hello")[-1]

    assert [line["trace_id"] for line in log()] == [reply["trace_id"]]


def test_an_error_that_escapes_a_turn_keeps_its_trace_id(chat, log, monkeypatch):
    monkeypatch.setattr("conversations.saving.count_tokens", lambda *arguments: 1 / 0)
    chat.client.raise_request_exception = False

    assert chat.post(question="Hello").status_code == 500
    assert [line["trace_id"] for line in log()] == [Turn.objects.get().trace_id.hex]
