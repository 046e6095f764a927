import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from django.core.management import call_command
from django.db import connections, transaction

from tests.factories import make_order
from tests.orders.sources import import_rows, plain_row
from tools.models import Order


def test_an_order_that_is_being_imported_does_not_escape_an_erasure(transactional_db):
    make_order("A1001", buyer_id="B1")
    stored = Event()

    def import_slowly():
        with transaction.atomic():
            import_rows(plain_row(order_id="A1002", buyer_id="B1"))
            stored.set()
            time.sleep(0.5)
        connections.close_all()

    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(import_slowly)
        assert stored.wait(10)
        call_command("erase_buyer", "B1")
        importing.result()

    assert list(Order.objects.values_list("buyer_id", flat=True)) == ["", ""]
