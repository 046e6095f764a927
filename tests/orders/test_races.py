from concurrent.futures import ThreadPoolExecutor

from django.db import connections

from tests.orders.sources import import_rows, plain_row
from tools.models import Order


def test_two_imports_at_once_create_each_order_once(transactional_db):
    def run(_worker):
        try:
            return import_rows(*(plain_row(order_id=str(number)) for number in range(150)))
        finally:
            connections.close_all()

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(run, range(2)))

    assert sum(result["created"] for result in results) == Order.objects.count() == 150
