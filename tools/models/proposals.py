import uuid
from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tools.models.orders import Order
from tools.models.shops import ShopOwned


class ProposalKind(models.TextChoices):
    REFUND = "refund", _("Refund")
    CANCEL = "cancel", _("Cancellation")
    ADDRESS = "address", _("New address")
    WITHDRAW = "withdraw", _("Withdrawal of a refund")


class ProposalStatus(models.TextChoices):
    OPEN = "open", _("Open")
    CONFIRMED = "confirmed", _("Confirmed")
    DECLINED = "declined", _("Declined")
    VOID = "void", _("Void")
    EXPIRED = "expired", _("Expired")


class Proposal(ShopOwned):
    """A write that the server has priced and that only the buyer can confirm."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    order = models.ForeignKey(Order, models.CASCADE, related_name="proposals")
    buyer_id = models.CharField(max_length=128, db_index=True)
    session_key = models.CharField(max_length=32, db_index=True)
    kind = models.CharField(max_length=16, choices=ProposalKind)
    status = models.CharField(max_length=16, choices=ProposalStatus, default=ProposalStatus.OPEN)
    request = models.JSONField()
    # The facts that the buyer was shown. A confirmation holds only while they do.
    terms = models.JSONField()
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def status_at(self, now: datetime) -> str:
        lapsed = self.status == ProposalStatus.OPEN and now >= self.expires_at
        return ProposalStatus.EXPIRED if lapsed else self.status


class ChangeStatus(models.TextChoices):
    REQUESTED = "requested", _("Requested")
    APPLIED = "applied", _("Applied")
    REJECTED = "rejected", _("Rejected")


class OrderChange(ShopOwned):
    """A cancellation or a new address: only a request, until the shop says that it is applied."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    order = models.ForeignKey(
        Order, models.RESTRICT, related_name="changes", verbose_name=_("order")
    )
    proposal = models.OneToOneField(Proposal, models.RESTRICT, related_name="change")
    session_key = models.CharField(max_length=32, db_index=True)
    kind = models.CharField(_("kind"), max_length=16, choices=ProposalKind)
    address = models.TextField(_("new address"), blank=True)
    status = models.CharField(
        _("status"), max_length=16, choices=ChangeStatus, default=ChangeStatus.REQUESTED
    )
    created_at = models.DateTimeField(_("requested"))

    class Meta:
        verbose_name = _("order change")
        verbose_name_plural = _("order changes")
        constraints = [
            models.UniqueConstraint(
                fields=["order", "kind"],
                condition=Q(status="requested"),
                name="one_requested_change_of_a_kind",
            )
        ]
        indexes = [
            models.Index(fields=["shop", "created_at"]),
            models.Index(fields=["shop", "status", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} · {self.order}"
