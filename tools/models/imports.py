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
