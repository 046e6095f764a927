from datetime import datetime, timedelta

from tools.models import Shop


def closed_until(shop: Shop) -> datetime | None:
    """When staff are back, in the shop's zone. None while they are in, or if no hours are set."""
    now = shop.now().astimezone(shop.zone)
    # A day that closes at or before its opening time runs into the next, as yesterday's may have.
    overnight = timedelta(days=shop.closes_at <= shop.opens_at)
    for day in (now.date() + timedelta(days=ahead) for ahead in range(-1, 8)):
        opens = datetime.combine(day, shop.opens_at, shop.zone)
        closes = datetime.combine(day + overnight, shop.closes_at, shop.zone)
        if day.weekday() in shop.opening_days and now < closes:
            return opens if now < opens else None
    return None
