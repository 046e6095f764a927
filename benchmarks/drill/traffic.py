"""Buyers and the shop's server, who note everything that ShopAgent acknowledges."""

import json
import random
import re
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta
from http.client import HTTPConnection, HTTPException

from django import db
from django.utils import timezone

from conversations.identity import sign_buyer_token
from tests.model_server import calls
from tests.servers import wait_until
from tools.models.audit import SYSTEM
from tools.uploads import upload_orders

SECONDS_BETWEEN_BUYERS = 0.7
MOST_BUYERS, MOST_AT_ONCE = 1000, 40
BUYERS_PER_UPLOAD = 15
# Longer than a resent message can wait for the lease of its interrupted turn.
PATIENCE_SECONDS = 90


class GaveUp(Exception):
    pass


def model_reply(request):
    last = request["messages"][-1]
    if last["role"] == "user" and (wish := re.search(r"refund for order (D\d+)", last["content"])):
        return calls("create_refund", order_id=wish[1], reason="Broken.", reason_code="quality")
    return "Thank you for asking. Is there anything else?"


class Traffic:
    def __init__(self, *, ports, api_key, seed):
        self.ports, self.api_key, self.seed = ports, api_key, seed
        self.messages, self.replies, self.orders = [], {}, {}
        self.refunds, self.approvals, self.uploads = set(), set(), []
        self.answers, self.wrong_answers = Counter(), []
        self.slowest_refusal = 0.0
        self._visits, self._closing = [], threading.Event()
        self._door = threading.Thread(target=self._admit, daemon=True)

    def __enter__(self):
        self._door.start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._door.join()

    def wait_for_an_answer(self):
        so_far = self.answers[200]
        wait_until(lambda: self.answers[200] > so_far)

    def has_ended(self):
        return not self._present()

    def _present(self):
        return sum(visit.is_alive() for visit in self._visits)

    def _admit(self):
        for number in range(MOST_BUYERS):
            if self._present() < MOST_AT_ONCE:
                self._visits.append(threading.Thread(target=Visit(self, number).run, daemon=True))
                self._visits[-1].start()
            if number % BUYERS_PER_UPLOAD == 0:
                self._upload(number)
            if self._closing.wait(SECONDS_BETWEEN_BUYERS):
                return

    def _upload(self, number):
        """Work for the slow queue."""
        rows = (f"F{number}-{row},B0,paid,10.00,2026-01-02 10:00\n" for row in range(200))
        data = "".join(["order_id,buyer_id,status,total,placed_at\n", *rows]).encode()
        with suppress(db.Error), closing(db.connection):
            self.uploads.append(upload_orders(file_name="orders.csv", data=data, actor=SYSTEM).pk)


class Visit:
    """One order, from its delivery to its refund. Any request may reach any server."""

    def __init__(self, traffic, number):
        self.traffic, self.random = traffic, random.Random(f"{traffic.seed}:{number}")
        self.buyer, self.order, self.sent = f"B{number}", f"D{number + 10000}", 0
        # These never resend, so only ShopAgent itself can finish their turns.
        self.is_impatient = self.random.random() < 0.25

    def run(self):
        try:
            self._shop_and_return()
        except GaveUp:
            pass
        except Exception as error:
            self.traffic.wrong_answers.append(f"{self.order}: {error!r}")

    def _shop_and_return(self):
        self._put_order("shipped")
        self._say(self.random.choice(["plain", "stream"]), question=f"Where is {self.order}?")
        self._put_order("delivered")
        wish = f"I want a refund for order {self.order}, it arrived broken."
        reply = self._say(self.random.choice(["plain", "stream"]), question=wish)
        if reply["proposal"]:
            reply = self._say("plain", confirm=reply["proposal"]["id"])
            if reply["stop_reason"] == "final_answer":
                self.traffic.refunds.add(self.order)
        self._say("background", question=f"What is the status of order {self.order}?")
        for refund in self._as_shop("GET", f"/api/refunds?order_id={self.order}")["results"]:
            for action in ("approve", "receive"):
                self._as_shop("POST", f"/api/refunds/{refund['id']}/{action}", {})
            self.traffic.approvals.add(self.order)

    def _put_order(self, status):
        now = timezone.now()
        order = {
            "buyer_id": self.buyer,
            "status": status,
            "total": "80.00",
            "placed_at": (now - timedelta(days=3)).isoformat(),
            "delivered_at": now.isoformat() if status == "delivered" else None,
            "lines": [{"sku": "K1", "title": "Kettle", "quantity": 1, "unit_price": "80.00"}],
        }
        self._as_shop("PUT", f"/api/orders/{self.order}", order)
        self.traffic.orders[self.order] = status

    def _as_shop(self, method, path, body=None):
        credentials = f"Api-Key {self.traffic.api_key}"
        return self._insist(lambda: self._request(method, path, body, credentials))

    def _say(self, manner, **body):
        self.sent += 1
        message_id = f"{self.buyer}-{self.sent}"
        body |= {"session_id": "s", "message_id": message_id, "background": manner == "background"}
        path = "/api/chat/stream" if manner == "stream" else "/api/chat"
        credentials = f"Bearer {sign_buyer_token(self.buyer)}"

        def send():
            reply = self._request("POST", path, body, credentials)
            if reply is None and self.is_impatient:
                raise GaveUp
            return reply

        reply = self._insist(send)
        if "answer" in reply:
            self.traffic.replies[message_id] = reply["answer"]
        return reply

    def _insist(self, send):
        deadline = time.monotonic() + 2 * PATIENCE_SECONDS
        while (answer := send()) is None:
            assert time.monotonic() < deadline, "No server ever answered."
            time.sleep(1)
        return answer

    def _request(self, method, path, body, credentials):
        """The answer's body, or None if the request is to be sent again."""
        traffic, began = self.traffic, time.monotonic()
        headers = {"Authorization": credentials, "Content-Type": "application/json"}
        server = HTTPConnection("127.0.0.1", self.random.choice(traffic.ports), PATIENCE_SECONDS)
        try:
            with closing(server):
                server.request(method, path, None if body is None else json.dumps(body), headers)
                response = server.getresponse()
                if response.status < 300 and body and "message_id" in body:
                    traffic.messages.append(body["message_id"])
                text = response.read().decode()
        except (ConnectionError, HTTPException):
            traffic.answers["cut off"] += 1
            return None

        traffic.answers[response.status] += 1
        if response.status == 503:
            assert json.loads(text)["code"] and response.headers["Retry-After"], text
            traffic.slowest_refusal = max(traffic.slowest_refusal, time.monotonic() - began)
            return None
        # An approval whose answer was lost has been made already.
        is_repeat = response.status == 409 and path.startswith("/api/refunds/")
        assert response.status < 300 or is_repeat, f"{path}: {response.status} {text}"
        if path.endswith("/stream"):
            text = text.partition("event: final\ndata: ")[2]
        return json.loads(text) if text else None
