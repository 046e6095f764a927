import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django_q.models import OrmQ

from policies import embeddings
from policies.publishing import publish
from policies.tasks import embed_passages

MEANINGS = [("postage", "stamps"), ("faulty",), ("mind",), ("food",)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        if self.server.fault == "hang":
            self.server.finished.wait(5)
            return
        vectors = [[float(any(w in t.lower() for w in words)) for words in MEANINGS] for t in texts]
        body = json.dumps({"data": [{"embedding": vector} for vector in vectors]})
        self.send_response(500 if self.server.fault == "error" else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        for _ in range(20 if self.server.fault == "keep_alives" else 0):
            with suppress(ConnectionError):
                self.wfile.write(b"\n")
            if self.server.finished.wait(0.1):
                return
        self.wfile.write(b'{"data": 3}' if self.server.fault == "nonsense" else body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def endpoint(db, settings, texts):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.texts, server.fault, server.finished = [], None, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        settings.AGENT_EMBEDDING_BASE_URL = f"http://127.0.0.1:{server.server_port}"
        settings.AGENT_EMBEDDING_MODEL = "small"
        publish(documents={"returns.md": texts["returns.md"]})
        yield server
        server.finished.set()
        server.shutdown()


def test_publishing_leaves_the_vectors_to_the_slow_queue(endpoint, ask):
    assert OrmQ.objects.get(key="slow").func() == "policies.tasks.embed_passages"
    assert ask("postage") == ["returns.md#3"]
    assert endpoint.texts == []


def test_vectors_find_what_words_miss(endpoint, ask):
    assert ask("stamps") == []
    embed_passages()
    assert ask("stamps") == ["returns.md#3"]


def test_only_new_passages_are_embedded(endpoint):
    embed_passages()
    endpoint.texts.clear()
    publish(documents={"more.md": "Invoices on request."})
    embed_passages()
    assert endpoint.texts == ["Invoices on request."]


@pytest.mark.parametrize("fault", ["error", "nonsense", "hang", "keep_alives"])
def test_words_alone_answer_while_the_endpoint_is_down(endpoint, ask, fault, monkeypatch):
    embed_passages()
    monkeypatch.setattr(embeddings, "QUESTION_TIMEOUT", 0.3)
    endpoint.fault = fault
    assert ask("postage") == ask("the postage") == ["returns.md#3"]
    assert "the postage" not in endpoint.texts


def test_personal_details_are_not_sent_to_the_endpoint(endpoint, ask):
    embed_passages()
    ask("postage 138 0013 8000 li@example.com")
    assert endpoint.texts[-1].strip() == "postage"
