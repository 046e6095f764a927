"""The shop's endpoint for outgoing events."""

from collections import deque

from standardwebhooks import Webhook

from tests.gateways import WEBHOOK_SECRET, LoopbackServer
from tests.workers import run_queued_tasks


class Endpoint(LoopbackServer):
    """`script` holds the next answers' statuses. None hangs up."""

    def __init__(self):
        self.script, self.events = deque(), []

    def answer(self, request, body):
        event = Webhook(WEBHOOK_SECRET).verify(body, dict(request.headers))
        assert event["id"] == request.headers["webhook-id"]
        self.events.append(event)
        status = self.script.popleft() if self.script else 200
        return status and (status, {})

    def received(self, kind):
        run_queued_tasks(times=2)
        return [event["data"] for event in self.events if event["type"].startswith(kind)]
