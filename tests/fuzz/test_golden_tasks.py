import json
from io import BytesIO

import pytest
from hypothesis import given

from evals.models import Task
from evals.suites import export_tasks, import_tasks
from tests.evals.suite import LOOKUP, REFUND, lines
from tests.fuzz.inputs import altered, damaged, fuzz
from tools.errors import InvalidInput

ORDER = {
    "order_id": "A1",
    "buyer_id": "B1",
    "status": "delivered",
    "currency": "CNY",
    "total": "100.00",
    "placed_at": "2027-01-02T10:00:00Z",
    "lines": [{"sku": "K1", "title": "Kettle", "quantity": 1, "unit_price": "100.00"}],
}
TASK = LOOKUP | REFUND | {"question": None, "orders": [ORDER], "now": "2027-01-04T10:00:00Z"}


@pytest.mark.django_db
@fuzz
@given(altered(TASK).map(lambda task: json.dumps(task).encode()) | damaged(lines(TASK)))
def test_any_line_is_refused_whole_or_can_be_exported_and_imported_again(data):
    Task.objects.all().delete()

    try:
        tasks = import_tasks(file=BytesIO(data), suite_name="first")
    except InvalidInput:
        assert not Task.objects.exists()
    else:
        exported = "".join(export_tasks(tasks)).encode()
        assert len(import_tasks(file=BytesIO(exported), suite_name="second")) == len(tasks)
