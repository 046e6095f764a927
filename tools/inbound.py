"""Order webhooks from a platform: stored and acknowledged at once, then read by a worker."""

import hashlib
import json
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.tasks import async_task
from pydantic import ValidationError

from tools.connectors import shopify, woocommerce
from tools.connectors.platforms import Ignored
from tools.errors import InvalidInput
from tools.models import InboundDelivery, InboundStatus, Platform
from tools.orders import MAX_NUMBER_LENGTH, Record, Refused, upsert_orders
from tools.validation import describe

CONNECTORS = {Platform.SHOPIFY: shopify, Platform.WOOCOMMERCE: woocommerce}
PATIENCE = timedelta(minutes=10)
MOST_PER_SWEEP = 1000


@transaction.atomic
def receive_delivery(*, platform: Platform, topic: str, delivery_id: str, body: bytes) -> bool:
    """Take in a delivery whose signature is good. False if it is a repeat."""
    waiting = {"status": InboundStatus.QUEUED, "payload": body, "received_at": timezone.now()}
    delivery, is_new = InboundDelivery.objects.get_or_create(
        platform=platform,
        key=hashlib.sha256(delivery_id.encode() or body).hexdigest(),
        defaults={"topic": topic[:64], **waiting},
    )
    refused = InboundDelivery.objects.filter(pk=delivery.pk, status=InboundStatus.FAILED)
    if not is_new and not refused.update(**waiting):
        return False
    _queue(delivery.pk)
    return True


@transaction.atomic
def process_delivery(delivery_id: int) -> None:
    queued = InboundDelivery.objects.filter(pk=delivery_id, status=InboundStatus.QUEUED)
    delivery = queued.select_for_update().first()
    if delivery is None:
        return
    number = ""
    try:
        record = _read(delivery)
        number = "".join(filter(str.isprintable, record.order_id[:MAX_NUMBER_LENGTH]))
        [result] = upsert_orders(shop=delivery.shop, records=[record])
        if isinstance(result, Refused):
            raise InvalidInput(result.message)
        status, remark = InboundStatus(result.outcome), " ".join(result.warnings)
    except Ignored as reason:
        status, remark = InboundStatus.IGNORED, str(reason)
    except InvalidInput as error:
        status, remark = InboundStatus.FAILED, str(error)
    queued.update(status=status, remark=remark, order_number=number, payload=b"")


def sweep_deliveries() -> None:
    """Queue again what a crash lost."""
    now = timezone.now()
    queued = InboundDelivery.objects.filter(status=InboundStatus.QUEUED)
    overdue = queued.filter(received_at__lt=now - PATIENCE).order_by("received_at")
    for delivery_id in overdue.values_list("pk", flat=True)[:MOST_PER_SWEEP]:
        _queue(delivery_id)


def _read(delivery: InboundDelivery) -> Record:
    connector = CONNECTORS[Platform(delivery.platform)]
    if delivery.topic not in connector.TOPICS:
        raise Ignored(_("This topic does not carry an order."))
    try:
        payload = json.loads(bytes(delivery.payload), parse_float=Decimal)
        record: Record = connector.read_order(payload)
    except ValidationError as error:
        raise InvalidInput(describe(error)) from error
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InvalidInput(_("The body is not an order in JSON.")) from error
    return record


def _queue(delivery_id: int) -> None:
    async_task("tools.tasks.process_delivery", delivery_id)
