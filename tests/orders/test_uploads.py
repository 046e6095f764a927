from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.utils import timezone
from django_q.models import OrmQ

from tests.admin.staff import Staff
from tests.orders.sources import csv_file, import_file, order, plain_row
from tests.workers import run_queued_tasks
from tools import tasks
from tools.models import ImportFile, Order, OrderImport

FOREIGN = {"Nr": "1001", "Betrag": "9,50", "Datum": "02.01.2027", "Stand": "Versandt"}
COLUMNS = {"order_id": "Nr", "total": "Betrag", "placed_at": "Datum", "status": "Stand"}


def send(staff, data):
    return staff.post("tools/orderimport/upload", file=SimpleUploadedFile("orders.csv", data))


def worked():
    run_queued_tasks(times=2)
    return OrderImport.objects.latest("pk")


def test_an_upload_is_previewed_then_imported_then_deleted(staff):
    send(staff, csv_file(plain_row(), plain_row(order_id="1002", total="<b>")))
    assert OrmQ.objects.get().key == "slow"
    upload = worked()
    assert "total: “&lt;b&gt;” is not an amount" in staff.open(upload).text
    assert "\n3,True,total" in staff.get(f"tools/orderimport/{upload.pk}/remarks").text
    assert not Order.objects.exists()

    staff.press("import", upload)

    assert (worked().status, worked().summary["created"], order().total) == ("imported", 1, 100_00)
    assert not ImportFile.objects.exists()


def test_an_outage_does_not_fail_a_file(staff):
    send(staff, csv_file(plain_row()))
    staff.press("import", worked())

    def refuse_orders(execute, sql, *rest):
        if sql.startswith('INSERT INTO "tools_order"'):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_orders), pytest.raises(OperationalError):
        run_queued_tasks()
    tasks.process_upload(OrderImport.objects.get().pk)

    assert (worked().status, order().total) == ("imported", 100_00)


def test_staff_map_a_file_once(staff):
    send(staff, csv_file(FOREIGN))
    assert worked().status == "unmapped"
    form = f"tools/orderimport/{worked().pk}/columns"
    assert "at least one" in staff.post(form, **COLUMNS | {"status": ""}).text

    staff.post(form, **COLUMNS)
    assert worked().summary["unknown_words"] == ["Versandt"]
    staff.post(form, **COLUMNS, word0="shipped")
    assert worked().summary["created"] == 1

    import_file(csv_file(FOREIGN | {"Nr": "1002"}))
    assert (order("1002").status, order("1002").total) == ("shipped", 9_50)


def test_a_discarded_or_unreadable_file_is_deleted(staff):
    send(staff, csv_file(plain_row()))
    staff.press("discard", worked())
    send(staff, b"PK\x03\x04")

    assert "cannot be opened" in staff.open(worked()).text
    assert [row.status for row in staff.rows("tools/orderimport")] == ["failed", "discarded"]
    assert not ImportFile.objects.exists()


def test_the_sweep_restarts_a_lost_task_and_drops_a_forgotten_file(staff):
    send(staff, csv_file(plain_row()))
    OrmQ.objects.all().delete()

    for wait, status in [(timedelta(minutes=11), "previewed"), (timedelta(days=2), "discarded")]:
        with time_machine.travel(timezone.now() + wait):
            tasks.sweep_imports()
            assert worked().status == status
    assert not ImportFile.objects.exists()


def test_seeing_imports_does_not_allow_one():
    assert send(Staff.who_may("view_orderimport"), csv_file(plain_row())).status_code == 403


@pytest.mark.browser
def test_the_page_follows_the_worker(staff_page):
    file = {"name": "orders.csv", "mimeType": "text/csv", "buffer": csv_file(plain_row())}
    errors = []
    staff_page.on("pageerror", lambda error: errors.append(error))
    staff_page.goto("/admin/tools/orderimport/")
    staff_page.set_input_files("input[type=file]", file)
    staff_page.get_by_role("progressbar").wait_for()
    assert not errors
    run_queued_tasks()

    staff_page.get_by_role("button", name="Import these orders").click()
    staff_page.get_by_role("progressbar").wait_for()
    run_queued_tasks()

    staff_page.get_by_role("link", name="See the orders").wait_for()
    assert order().total == 100_00
