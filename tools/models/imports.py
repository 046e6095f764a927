from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models.shops import ShopOwned


class ImportStatus(models.TextChoices):
    CHECKING = "checking", _("Being checked")
    UNMAPPED = "unmapped", _("Columns to map")
    PREVIEWED = "previewed", _("Ready to import")
    IMPORTING = "importing", _("Importing")
    IMPORTED = "imported", _("Imported")
    FAILED = "failed", _("Failed")
    DISCARDED = "discarded", _("Discarded")


RUNNING = (ImportStatus.CHECKING, ImportStatus.IMPORTING)
WAITING = (ImportStatus.UNMAPPED, ImportStatus.PREVIEWED)


class OrderImport(ShopOwned):
    """An uploaded order file, from its preview to its result."""

    file_name = models.CharField(_("file"), max_length=255)
    status = models.CharField(
        _("status"), max_length=16, choices=ImportStatus, default=ImportStatus.CHECKING
    )
    uploaded_by = models.CharField(max_length=150)
    # The uploader's, in which the worker words each refusal.
    language = models.CharField(max_length=16)
    created_at = models.DateTimeField(db_index=True)
    active_at = models.DateTimeField()
    percent = models.PositiveSmallIntegerField(default=0)
    header = models.JSONField(default=list)
    problem = models.TextField(blank=True)
    # What the preview expects, and later what the import did.
    summary = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("order file")
        verbose_name_plural = _("order files")
        default_permissions = ("view", "add")

    def __str__(self) -> str:
        return self.file_name

    @property
    def is_running(self) -> bool:
        return self.status in RUNNING


class ImportFile(models.Model):
    """An upload's bytes, until it is imported or discarded. Here every machine can read them."""

    upload = models.OneToOneField(OrderImport, models.CASCADE, primary_key=True, related_name="+")
    compressed = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)


class ColumnMapping(ShopOwned):
    """How staff said that files with one particular header are to be read."""

    signature = models.CharField(max_length=64)
    # A `tools.connectors.spreadsheets.profiles.Profile`.
    profile = models.JSONField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["signature", "shop"], name="one_mapping_per_header")
        ]

    def __str__(self) -> str:
        return self.signature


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
    received_at = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name = _("order webhook")
        verbose_name_plural = _("order webhooks")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["key", "platform"], name="one_inbound_per_key")
        ]
        indexes = [models.Index(fields=["status", "received_at"])]

    def __str__(self) -> str:
        return f"{self.get_platform_display()} {self.topic}"
