from datetime import date, datetime, time
from typing import ClassVar, Self, TypeVar
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.prepared import Prepared

LIVE = "live"

Row = TypeVar("Row", bound=models.Model)


class Mode(models.TextChoices):
    READ_ONLY = "read_only", _("Read only")
    REVIEW = "review", _("Review everything")
    AUTO = "auto", _("Automatic within limits")


class Shop(models.Model):
    """The data boundary: the one live shop, or a throwaway sandbox with a frozen clock."""

    id = models.CharField(primary_key=True, max_length=32, editable=False)
    name = models.CharField(_("name"), max_length=100, blank=True)
    currency = models.CharField(_("currency"), max_length=3, default="CNY")
    time_zone = models.CharField(_("time zone"), max_length=64, default="Asia/Shanghai")
    mode = models.CharField(_("mode"), max_length=16, choices=Mode, default=Mode.READ_ONLY)
    order_limit = models.PositiveBigIntegerField(_("automatic limit per order"), default=500_00)
    buyer_daily_limit = models.PositiveBigIntegerField(
        _("automatic limit per buyer and day"), default=1_000_00
    )
    daily_limit = models.PositiveBigIntegerField(_("automatic limit per day"), default=10_000_00)
    return_address = models.TextField(_("return address"), max_length=500, blank=True)
    # Weekdays, with Monday as 0. With none, buyers are told nothing about opening hours.
    opening_days = models.JSONField(_("opening days"), default=list)
    opens_at = models.TimeField(_("opens at"), default=time(9))
    closes_at = models.TimeField(_("closes at"), default=time(18))
    # When the ledger was last taken from a backup, and so may have lost refunds.
    restored_at = models.DateTimeField(null=True, editable=False)
    # For how long each is kept. 0 is for ever.
    trace_days = models.PositiveSmallIntegerField(_("days to keep traces"), default=90)
    transcript_days = models.PositiveSmallIntegerField(_("days to keep transcripts"), default=365)
    photo_days = models.PositiveSmallIntegerField(_("days to keep photos"), default=180)
    log_days = models.PositiveSmallIntegerField(_("days to keep delivery logs"), default=30)
    frozen_at = models.DateTimeField(null=True, editable=False)
    # In an eval, the policy of this moment holds, whatever the clock and an order's date say.
    policy_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("shop")
        verbose_name_plural = _("shop")
        permissions = [
            ("reveal_details", "Can show buyers' personal details"),
            ("stop_shop", "Can switch the shop to read-only"),
        ]

    def __str__(self) -> str:
        return self.name or "ShopAgent"

    @classmethod
    def live(cls) -> "Shop":
        if shop := _live.first():
            return shop
        raise cls.DoesNotExist("The live shop is missing. Run migrate.")

    @property
    def is_live(self) -> bool:
        return self.pk == LIVE

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def now(self) -> datetime:
        return self.frozen_at or timezone.now()

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def start_of(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self.zone)


@Prepared
def _live() -> models.QuerySet[Shop]:
    return Shop.objects.filter(pk=LIVE)


class LiveManager(models.Manager[Row]):
    """Shows the live shop only, so that no list, queue or figure can include a sandbox."""

    def get_queryset(self) -> models.QuerySet[Row]:
        rows = super().get_queryset()
        # `order.refunds` subclasses this manager, and must see its own order's rows in any shop.
        return rows if hasattr(self, "instance") else rows.filter(shop_id=LIVE)

    def of(self, shop: Shop) -> models.QuerySet[Row]:
        return super().get_queryset().filter(shop_id=shop.pk)


class ShopOwned(models.Model):
    shop = models.ForeignKey(Shop, models.CASCADE, related_name="+", default=LIVE, editable=False)

    objects: ClassVar[LiveManager[Self]] = LiveManager()

    class Meta:
        abstract = True
