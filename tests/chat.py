import json

from django.test import Client

from conversations.identity import sign_buyer_token
from conversations.models import Trace


class Chat:
    """A buyer, or with no id a guest, talking to the API in one session."""

    def __init__(self, buyer="B1", session_id=None):
        headers = {"Authorization": f"Bearer {sign_buyer_token(buyer)}"} if buyer else {}
        self.client = Client(headers=headers)
        self.session_id = session_id

    def post(self, path="/api/chat", **body):
        body = {"session_id": self.session_id, **body}
        return self.client.post(path, body, content_type="application/json")

    def send(self, **body):
        response = self.post(**body)
        assert response.status_code in (200, 202), response.content
        self.session_id = response.json()["session_id"]
        return response.json()

    def say(self, question, **body):
        return self.send(question=question, **body)

    def confirm(self, proposal):
        return self.send(confirm=proposal["id"])

    def stream(self, question, **body):
        """The (name, data) events. The turn runs in a thread, so use `transactional_db`."""
        response = self.post("/api/chat/stream", question=question, **body)
        frames = b"".join(response.streaming_content).decode().split("\n\n")
        lines = [frame.split("\n") for frame in frames if frame.startswith("event: ")]
        events = [(name[7:], json.loads(data[6:])) for name, data in lines]
        self.session_id = events[-1][1]["session_id"]
        return events

    def messages(self, **query):
        return self.client.get(f"/api/sessions/{self.session_id}/messages", query).json()["results"]


def trace_steps(reply, type):
    steps = Trace.objects.get(turn__trace_id=reply["trace_id"]).steps
    return [step for step in steps if step["type"] == type]
