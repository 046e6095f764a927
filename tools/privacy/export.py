"""A person's orders, refunds, requests, tickets and photos, as JSON values."""

from base64 import b64encode
from typing import Any

from django.db.models import F

from tools import money
from tools.order_data import order_body
from tools.privacy.person import Person


def export(person: Person) -> dict[str, list[Any]]:
    number = F("order__number")
    refunds = person.refunds.order_by("created_at").values(
        *("id", "status", "amount", "currency", "reason_code", "reason"),
        *("return_tracking", "payout_reference", "created_at"),
        order_number=number,
    )
    return {
        "orders": [order_body(order) for order in person.orders],
        "refunds": [
            {**each, "amount": money.decimal_string(each["amount"], each["currency"])}
            for each in refunds
        ],
        "order_changes": list(
            person.changes.order_by("created_at").values(
                "id", "kind", "status", "address", "created_at", order_number=number
            )
        ),
        "proposals": list(
            person.proposals.order_by("created_at").values(
                "id", "kind", "status", "request", "created_at", order_number=number
            )
        ),
        "tickets": list(
            person.tickets.order_by("pk").values("id", "status", "summary", "contact", "created_at")
        ),
        "photos": [
            {"id": each.pk, "created_at": each.created_at, "jpeg": b64encode(each.jpeg).decode()}
            for each in person.photos.order_by("created_at")
        ],
    }
