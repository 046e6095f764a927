import pytest

from policies.publishing import publish
from tests.factories import days_ago, line, make_order

RETURNS = """# Returns

## Returning within 7 days

If you change your mind, you can return an item within 7 days of delivery.

## Marked as delivered but not received

If the tracking says delivered but you have nothing, check your parcel locker first.

## Warranty

| Goods | Warranty |
| --- | --- |
| Kettles | 2 years |
| Mugs | 1 year |
"""


@pytest.fixture
def policy(shop):
    publish(documents={"returns.md": RETURNS})


@pytest.fixture
def orders(shop):
    """Oldest first: a delivered kettle, delivered tableware, a shipped lamp and a paid rug."""
    make_order("A1", placed_at=days_ago(9).isoformat())
    tableware = [line("M1", "20.00", 3, title="Blue mug"), line("B1", "40.00", title="粗陶面碗")]
    make_order("A2", placed_at=days_ago(8).isoformat(), lines=tableware)
    events = [{"at": days_ago(1).isoformat(), "text": "Left the depot"}]
    make_order(
        "A3",
        status="shipped",
        placed_at=days_ago(7).isoformat(),
        lines=[line("L1", "100.00", title="Desk lamp")],
        shipments=[{"carrier": "SF", "tracking_number": "SF0001", "events": events}],
    )
    rug = [line("R1", "100.00", title="Rug")]
    make_order("A4", status="paid", placed_at=days_ago(6).isoformat(), lines=rug)
