"""The CPU time that memory adds to a model's turn, and that the sweep spends on a session.

python -m benchmarks.memory
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial

import django
from django.db import connection

ROUNDS = 50
QUESTIONS = ["Where is order A1001?", "Is the blue teapot in stock?", "退货运费谁出？"]


def milliseconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return (time.process_time() - began) * 1000


def main() -> None:
    from conversations import turns
    from conversations.identity import Sender
    from conversations.intake import ChatRequest, accept_message
    from conversations.intents import Intent
    from conversations.memory import notes_for, remember
    from conversations.models import Session, Turn
    from conversations.understanding import Reading
    from tests.factories import make_order
    from tools.models import Shop

    shop = Shop.live()
    make_order("A1001")

    def accept(question: str) -> Turn:
        request = ChatRequest(question=question)
        return accept_message(shop=shop, sender=Sender("B1"), request=request)

    def read(turn: Turn, reading: Reading) -> None:
        turn.session.recollection = None
        notes_for(turn, reading, []).data()

    readings = {
        "order at hand": Reading(Intent.ORDER_STATUS, order_ids=("A1001",)),
        "with refunds and tickets": Reading(Intent.OTHER),
    }
    present = accept("Any news about the teapot?")
    writes: list[float] = []
    for sessions in (0, 20, 500):
        while len(writes) < sessions:
            turns.finish(turn := accept(QUESTIONS[len(writes) % len(QUESTIONS)]))
            writes.append(milliseconds(partial(remember, Session.objects.get(pk=turn.session_id))))
        for name, reading in readings.items():
            times = [milliseconds(partial(read, present, reading)) for _ in range(ROUNDS)]
            print(f"{sessions} earlier sessions, {name}: {statistics.median(times):.1f} ms")
    print(f"Remembering a session of one turn: {statistics.median(writes):.1f} ms")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    database = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        main()
    finally:
        connection.creation.destroy_test_db(database, verbosity=0)
