"""The shop and the questions, which are the same for every server."""

from datetime import UTC, datetime, timedelta

BUYERS = 1000
TURNS = 5
# Only the model writes this, so a reply that has it came from the model and was let through.
SIGNATURE = "Thank you for bearing with us."


def order_id(buyer: int, turn: int) -> str:
    """Each turn is about another order, so no history holds its answer."""
    return f"A{10_000 + buyer * TURNS + turn}"


def question(order_id: str) -> str:
    return f"Where is my parcel for order {order_id}?"


def answer(order_id: str) -> str:
    return f"Order {order_id} has shipped with DHL. The parcel has left the depot. {SIGNATURE}"


def order() -> dict:
    return {
        "status": "shipped",
        "total": "120.00",
        "placed_at": _days_ago(3),
        "lines": [
            {"sku": "K1", "title": "Kettle", "quantity": 1, "unit_price": "100.00"},
            {"sku": "M2", "title": "Mug", "quantity": 2, "unit_price": "10.00"},
        ],
    }


def shipments() -> list[dict]:
    events = [
        {"at": _days_ago(2), "text": "Collected from the sender"},
        {"at": _days_ago(1), "text": "Left the depot"},
    ]
    return [{"carrier": "DHL", "tracking_number": "JD0146000062", "events": events}]


def _days_ago(days: int) -> str:
    return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="minutes")
