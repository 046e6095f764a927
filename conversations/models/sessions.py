import uuid
from typing import TYPE_CHECKING

from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.masking import mask_text
from tools.models import Proposal, ShopOwned
from tools.prepared import Prepared

if TYPE_CHECKING:
    from conversations.memory.recall import Recollection


def new_key() -> str:
    return uuid.uuid4().hex


def where_set(field: str, *, name: str) -> models.Index:
    """For a link that is mostly null. Without it, deleting a sandbox would scan the live rows."""
    return models.Index(fields=[field], condition=models.Q((f"{field}__isnull", False)), name=name)


class Session(ShopOwned):
    """One conversation with one buyer, or with a guest, whose `buyer_id` is empty."""

    # Ours, and opaque: refunds and tickets hold it. `public_id` is the client's `session_id`.
    key = models.CharField(primary_key=True, max_length=32, default=new_key, editable=False)
    public_id = models.CharField(_("session"), max_length=64)
    buyer_id = models.CharField(_("buyer"), max_length=128, blank=True)
    language = models.CharField(_("language"), max_length=2)
    # Turns are numbered from 1 and run in order: the next is always number `finished + 1`.
    accepted = models.PositiveIntegerField(_("turns"), default=0)
    finished = models.PositiveIntegerField(default=0)
    # The proposal in the latest message, which a bare "yes" would confirm.
    offer = models.ForeignKey(
        Proposal, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    # A `conversations.focus.Focus`.
    focus = models.JSONField(default=dict)
    # A `conversations.memory.summary.Summary` of the first `summarised` turns.
    summary = models.JSONField(default=dict)
    summarised = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(_("started"))
    last_active_at = models.DateTimeField(_("last active"))

    # Set by `recollect`, so that a turn reads its buyer's memory once at most.
    recollection: "Recollection | None" = None

    class Meta:
        verbose_name = _("session")
        verbose_name_plural = _("sessions")
        constraints = [
            models.UniqueConstraint(
                fields=["public_id", "buyer_id", "shop"], name="session_id_scoped_to_buyer"
            )
        ]
        indexes = [
            models.Index(fields=["shop", "-last_active_at"]),
            models.Index(fields=["buyer_id", "-created_at"]),
            where_set("offer", name="session_by_offer"),
        ]

    def __str__(self) -> str:
        # Whoever knows all of a guest's can write in it, and act on an order that they verified.
        name = self.public_id if self.buyer_id else f"{self.public_id[:12]}…"
        # A shop may build the id from a phone number or an e-mail address.
        masked = mask_text(name)
        return name if masked == name else f"{masked} #{self.key[:8]}"


@Prepared
def session_row(key: str) -> models.QuerySet[Session]:
    return Session._base_manager.filter(pk=key)
