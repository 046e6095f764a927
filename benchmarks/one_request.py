"""What one request costs, with nothing else going on: python -m benchmarks.one_request [large]

A large shop has 1,000,000 orders, and the sessions, turns and refunds of `admin_pages`.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

from benchmarks import admin_pages
from benchmarks.load import servers, work

ROUNDS = 40
LARGE_SHOP, LONG_SESSION = 1_000_000, 300
POLICY = "# Returns\n\nYou can return goods within 30 days of delivery. We pay the postage."
QUESTIONS = {
    "Policy question": "Who pays the postage for a return?",
    "Order list, in Chinese": "我有哪些订单？",
    "Question that names no order": "Any news about my kettle?",
}


def call(path: str, buyer: int, **data: object) -> dict:
    """Through the WSGI application, so with every middleware and the connection pool."""
    from django.test import RequestFactory

    from shopagent_site.wsgi import application

    token = {"Authorization": f"Bearer {servers.buyer_token(buyer)}"}
    factory = RequestFactory(headers=token, SERVER_NAME="127.0.0.1")
    request = factory.post(path, data, "application/json") if data else factory.get(path)
    began = time.process_time()
    response = application(request.environ, lambda status, headers: None)
    body = b"".join(response)
    response.close()
    seconds = time.process_time() - began
    assert response.status_code == 200, body
    return json.loads(body.rpartition(b"\ndata: ")[2]) | {"seconds": seconds}


def report(label: str, request: Callable[[int], dict]) -> None:
    seconds = statistics.median(request(buyer)["seconds"] for buyer in range(ROUNDS))
    print(f"{seconds * 1000:5.1f} ms of CPU  {label}", flush=True)


def look_up(buyer: int, session_id: str, path: str = "/api/chat") -> dict:
    order_id = work.order_id(buyer, 0)
    reply = call(path, buyer, question=work.question(order_id), session_id=session_id)
    assert reply["answer"] == work.answer(order_id), reply
    return reply


def measure() -> None:
    from django.test import override_settings

    from policies.publishing import publish
    from tests.factories import STAFF, make_order
    from tools.models import Shop
    from tools.shops import set_mode

    set_mode(shop=Shop.live(), mode="auto", actor=STAFF)
    publish(documents={"returns.md": POLICY})
    report("Lookup, a session's first", lambda buyer: look_up(buyer, "s"))
    report("Lookup, its second", lambda buyer: look_up(buyer, "s"))
    report("Lookup, streamed", lambda buyer: look_up(buyer, "s", "/api/chat/stream"))
    with override_settings(SHOPAGENT_CHAT_RATE="1000/sec", AGENT_BUYER_PERCENT=100):
        for _ in range(LONG_SESSION):
            look_up(ROUNDS, "long")
        report(f"Lookup, after {LONG_SESSION} turns", lambda _: look_up(ROUNDS, "long"))
    report("Idle poll", lambda buyer: call(f"/api/sessions/s/messages?after={10**9}", buyer))
    report("Policy search", lambda buyer: call("/api/policies/search?q=return+postage", buyer))

    proposals = {}

    def propose(buyer: int) -> dict:
        make_order(f"R{7000 + buyer}", buyer_id=f"B{buyer}")
        reply = call("/api/chat", buyer, question=f"Refund order R{7000 + buyer}, it is too small.")
        proposals[buyer] = reply["proposal"]["id"]
        return reply

    with override_settings(AGENT_MODEL="", AGENT_BASE_URL=""):
        for label, text in QUESTIONS.items():
            report(label, lambda buyer, text=text: call("/api/chat", buyer, question=text))
        report("Refund proposal", propose)
        report("Confirmation", lambda buyer: call("/api/chat", buyer, confirm=proposals[buyer]))


def main(large: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, servers.model(0) as url:
        os.environ.update(servers.settings_for(url), SHOPAGENT_DATA_DIR=folder, DATABASE_URL="")
        from django.core.management import call_command
        from django.test import override_settings

        import shopagent_site.wsgi  # noqa: F401

        if large:
            call_command("migrate", verbosity=0)
            with override_settings(ALLOWED_HOSTS=["*"], AGENT_MODEL="", AGENT_BASE_URL=""):
                admin_pages.fill(LARGE_SHOP)
        servers.stock_shop()
        measure()


if __name__ == "__main__":
    main(large=sys.argv[1:] == ["large"])
