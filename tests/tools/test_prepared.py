from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Session
from tests.factories import make_order
from tools.models import Order, Shop
from tools.prepared import Prepared, insert

pytestmark = pytest.mark.django_db


@Prepared
def placed_before(buyer_id, moment):
    return Order.objects.filter(buyer_id=buyer_id, placed_at__lt=moment).order_by("key")


def stored(rows):
    return [[getattr(row, field.attname) for field in row._meta.concrete_fields] for row in rows]


def test_it_reads_the_rows_that_the_orm_reads():
    make_order("A1"), make_order("A2", recipient={"name": "王"}), make_order("A3", buyer_id="B2")

    assert stored(placed_before("B1", timezone.now())) == stored(Order.objects.order_by("key")[:2])


def test_each_call_has_its_own_arguments_and_sees_the_latest_rows():
    assert placed_before.first("B1", timezone.now()) is None
    order = make_order()

    assert placed_before.first("B1", order.placed_at + timedelta(microseconds=1)) == order
    assert placed_before.first("B1", order.placed_at) is None
    assert placed_before.first("' OR ''=' %s", timezone.now()) is None


def test_an_update_changes_only_the_rows_that_match():
    ours, theirs, now = make_order("A1"), make_order("A2", buyer_id="B2"), timezone.now()

    count = placed_before.update("B1", now, recipient={"a": [1]}, updated_at=now, delivered_at=None)

    ours.refresh_from_db()
    assert (count, ours.recipient, ours.updated_at, ours.delivered_at) == (1, {"a": [1]}, now, None)
    assert stored(Order.objects.filter(buyer_id="B2")) == stored([theirs])


def test_an_inserted_row_learns_its_id():
    order = make_order("A1")
    order.pk, order.key = None, "a2"

    insert(order)

    assert stored(Order.objects.filter(key="a2")) == stored([order])


def test_a_row_that_is_present_is_left_as_it_is():
    times = {"created_at": timezone.now(), "last_active_at": timezone.now()}
    for language in ("zh", "en"):
        session = Session(shop=Shop.live(), public_id="s", language=language, **times)
        insert(session, unless_present=True)

    assert Session.objects.get().language == "zh"
