from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from conversations.models import Session, Turn, UnansweredQuestion
from shopagent_site.demo.files import table
from shopagent_site.demo.history import load_history
from shopagent_site.demo.loading import load_shop
from tests.admin.staff import Staff
from tools.models import InboundDelivery

pytestmark = pytest.mark.django_db


def test_the_past_fills_every_queue_and_leaves_the_storefronts_buyers_alone(model):
    load_shop()
    load_history(most_days=4)

    queues = Staff.in_role("Administrator").client.get("/admin/").context["queues"]
    assert all(tile["size"] for tile in queues), queues
    assert set(Session.objects.values_list("language", flat=True)) == {"zh", "en"}
    assert not Session.objects.filter(buyer_id__in=table("shop")["buyers"])
    assert not Turn.objects.exclude(stop_reason="final_answer", model_calls=0)
    assert not Turn.objects.filter(received_at__gt=timezone.now())
    assert 0 < UnansweredQuestion.objects.count() < Turn.objects.filter(intent="policy").count() / 2


def test_the_past_has_order_webhooks_and_a_privacy_request():
    load_shop()
    load_history(most_days=1)

    deliveries = InboundDelivery.objects.order_by("pk").values_list("status", flat=True)
    assert list(deliveries) == ["created", "updated", "ignored", "failed"]
    page = Staff.in_role("Administrator").client.get("/admin/tools/erasure/")
    assert [entry.action for entry in page.context["latest"]] == ["buyer_erased", "buyer_exported"]


def test_a_later_start_adds_only_the_days_since():
    load_shop()
    load_history(most_days=1)
    first = Turn.objects.count()

    load_history()
    assert Turn.objects.count() == first

    with time_machine.travel(timezone.now() + timedelta(days=1)):
        load_history()
    assert first < Turn.objects.count() < 4 * first
