import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models.shops import ShopOwned


class Photo(ShopOwned):
    """A buyer's photo, as a JPEG. In the database, every machine and every backup has it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    buyer_id = models.CharField(_("buyer"), max_length=128, db_index=True)
    session_key = models.CharField(max_length=32, db_index=True)
    created_at = models.DateTimeField(_("sent"))
    jpeg = models.BinaryField()

    class Meta:
        verbose_name = _("photo")
        verbose_name_plural = _("photos")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["shop", "created_at"])]

    def __str__(self) -> str:
        return str(self.pk)
