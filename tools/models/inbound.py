from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models.shops import ShopOwned


class Platform(models.TextChoices):
    SHOPIFY = "shopify", "Shopify"
    WOOCOMMERCE = "woocommerce", "WooCommerce"


class InboundStatus(models.TextChoices):
    QUEUED = "queued", _("Queued")
    CREATED = "created", _("Order added")
    UPDATED = "updated", _("Order updated")
    UNCHANGED = "unchanged", _("Nothing new")
    IGNORED = "ignored", _("Ignored")
    FAILED = "failed", _("Refused")


class InboundDelivery(ShopOwned):
    """One order webhook from a platform. Its payload is kept only until it has been read."""

    platform = models.CharField(max_length=16, choices=Platform)
    # The same whenever the platform repeats the delivery.
    key = models.CharField(max_length=64)
    topic = models.CharField(max_length=64)
    payload = models.BinaryField(default=b"")
    status = models.CharField(max_length=16, choices=InboundStatus, default=InboundStatus.QUEUED)
    order_number = models.CharField(max_length=64, blank=True, db_index=True)
    remark = models.TextField(blank=True)
    received_at = models.DateTimeField()

    class Meta:
        verbose_name = _("order webhook")
        verbose_name_plural = _("order webhooks")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["key", "platform"], name="one_inbound_per_key")
        ]
        indexes = [
            models.Index(fields=["shop", "received_at"]),
            models.Index(fields=["status", "received_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.get_platform_display()} {self.topic}"
