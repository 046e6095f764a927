"""What the model costs, and the daily budgets that bound it."""

from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from conversations.models import TokenCount, Turn
from conversations.models.usage import SHOP_PARTS
from tools.models import Shop
from tools.prepared import Prepared

TABLE = TokenCount._meta.db_table
# The ORM has no upsert that adds.
ADD = (
    f"INSERT INTO {TABLE} (day, sender, tokens) VALUES (%s, %s, %s), (%s, %s, %s) "
    f"ON CONFLICT (day, sender) DO UPDATE SET tokens = {TABLE}.tokens + excluded.tokens"
)
KEPT_FOR = timedelta(days=2)


def cost_of(prompt_tokens: int, completion_tokens: int, cached_tokens: int) -> int:
    """In millionths of the prices' currency, since prices are for a million tokens."""
    return round(
        (prompt_tokens - cached_tokens) * settings.AGENT_PRICE_INPUT
        + cached_tokens * settings.AGENT_PRICE_CACHED
        + completion_tokens * settings.AGENT_PRICE_OUTPUT
    )


def sender_budget() -> int:
    return settings.AGENT_DAILY_TOKENS * settings.AGENT_BUYER_PERCENT // 100


def spent_budget(turn: Turn) -> Literal["shop", "sender"] | None:
    by_shop, by_sender = _used.first(_day(turn), turn.sender) or (0, 0)
    if by_shop >= settings.AGENT_DAILY_TOKENS:
        return "shop"
    return "sender" if by_sender >= max(sender_budget(), 1) else None


def tokens_today(shop: Shop) -> int:
    by_shop, _by_nobody = _used.first(shop.day_of(shop.now()).isoformat(), "") or (0, 0)
    return by_shop


def count_tokens(turn: Turn, tokens: int) -> None:
    """Call it last in a transaction: it locks a row that other buyers' turns need."""
    if tokens and turn.shop.is_live:
        day, part = _day(turn), SHOP_PARTS[turn.pk % len(SHOP_PARTS)]
        with connection.cursor() as cursor:
            cursor.execute(ADD, [day, turn.sender, tokens, day, part, tokens])


def forget_old_counts() -> None:
    TokenCount.objects.filter(day__lt=timezone.now().date() - KEPT_FOR).delete()


@Prepared
def _used(day: str, sender: str) -> QuerySet[TokenCount, tuple[int, int]]:
    counts = TokenCount.objects.filter(day=day, sender__in=[*SHOP_PARTS, sender])
    sums = counts.values("day").annotate(
        by_shop=Sum("tokens", filter=~Q(sender=sender), default=0),
        by_sender=Sum("tokens", filter=Q(sender=sender), default=0),
    )
    return sums.values_list("by_shop", "by_sender")


def _day(turn: Turn) -> str:
    return turn.shop.day_of(turn.received_at).isoformat()
