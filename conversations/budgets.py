"""What the model costs, and the daily budgets that bound it."""

from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import TokenCount, Turn
from conversations.models.usage import WHOLE_SHOP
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
    used = dict(_used(_day(turn), turn.sender))
    if used.get(WHOLE_SHOP, 0) >= settings.AGENT_DAILY_TOKENS:
        return "shop"
    return "sender" if used.get(turn.sender, 0) >= max(sender_budget(), 1) else None


def tokens_today(shop: Shop) -> int:
    today = TokenCount.objects.filter(day=shop.day_of(shop.now()), sender=WHOLE_SHOP)
    return today.values_list("tokens", flat=True).first() or 0


def count_tokens(turn: Turn, tokens: int) -> None:
    """Call it last in a transaction: every turn of the shop locks the same row."""
    if tokens and turn.shop.is_live:
        day = _day(turn)
        with connection.cursor() as cursor:
            cursor.execute(ADD, [day, turn.sender, tokens, day, WHOLE_SHOP, tokens])


def forget_old_counts() -> None:
    TokenCount.objects.filter(day__lt=timezone.now().date() - KEPT_FOR).delete()


@Prepared
def _used(day: str, sender: str) -> QuerySet[TokenCount, tuple[str, int]]:
    counts = TokenCount.objects.filter(day=day, sender__in=[WHOLE_SHOP, sender])
    return counts.values_list("sender", "tokens")


def _day(turn: Turn) -> str:
    return turn.shop.day_of(turn.received_at).isoformat()
