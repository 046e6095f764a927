"""Loopback stand-ins for the shop's payout endpoint and for Stripe."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from standardwebhooks import Webhook

WEBHOOK_SECRET = "whsec_" + "c2hvcGFnZW50LXRlc3Rz" * 2


class LoopbackServer:
    """`answer` returns (status, body), or None to hang up without a word."""

    def __enter__(self):
        peer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if answer := peer.answer(self, body):
                    status, content = answer
                    data = content if isinstance(content, bytes) else json.dumps(content).encode()
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST

            def handle(self):
                with suppress(ConnectionError):
                    super().handle()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class ShopPayouts(LoopbackServer):
    """A correct receiver: it checks the signature, and acts once for each `webhook-id`.

    `script` holds what the next requests meet: a new payout's status, or a fault.
    """

    def __init__(self):
        self.script = deque()
        self.statuses = {}
        self.payloads = {}
        self.requests = []
        self.meanwhile = lambda: None

    @property
    def payments(self):
        return [self.payloads[key] for key, status in self.statuses.items() if status != "failed"]

    def answer(self, request, body):
        payload = Webhook(WEBHOOK_SECRET).verify(body, dict(request.headers))
        key = request.headers["webhook-id"]
        self.requests.append(key)
        fate = self.script.popleft() if self.script else "paid"
        if fate == "never_arrives":
            return None
        assert self.payloads.setdefault(key, payload) == payload
        self.statuses.setdefault(key, fate if fate in ("pending", "failed") else "paid")
        self.meanwhile()
        faults = {"reply_lost": None, "http_500": (500, {}), "html": (200, b"<html>")}
        return faults.get(fate, (200, {"status": self.statuses[key], "reference": f"T-{key[:6]}"}))


class Stripe(LoopbackServer):
    """Refunds and idempotency keys, with the statuses and faults that `script` names."""

    def __init__(self):
        self.script = deque()
        self.refunds = []
        self.keys = {}
        self.currency = "cny"

    def answer(self, request, body):
        if urlsplit(request.path).path != "/v1/refunds":
            return 200, {"object": "payment_intent", "currency": self.currency}
        if request.command == "GET":
            return 200, {"object": "list", "data": self.refunds, "has_more": False}

        fate = self.script.popleft() if self.script else "succeeded"
        if fate == "never_arrives":
            return None
        if fate == "refused":
            return 400, {"error": {"type": "invalid_request_error", "message": "Disputed."}}
        key, form = request.headers["Idempotency-Key"], dict(parse_qsl(body.decode()))
        if key not in self.keys:
            self.keys[key] = {
                "id": f"re_{len(self.refunds)}",
                "object": "refund",
                "amount": int(form["amount"]),
                "status": "pending" if fate == "pending" else "succeeded",
                "metadata": {
                    name[9:-1]: form[name] for name in form if name.startswith("metadata")
                },
            }
            self.refunds.append(self.keys[key])
        faults = {"reply_lost": None, "http_500": (500, {"error": {"type": "api_error"}})}
        return faults.get(fate, (200, self.keys[key]))
