import uuid

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from policies.models import PolicyVersion
from tools.models.orders import Order
from tools.models.proposals import OrderChange, Proposal
from tools.models.shops import ShopOwned


class RefundStatus(models.TextChoices):
    IN_REVIEW = "in_review", _("In review")
    AWAITING_CANCELLATION = "awaiting_cancellation", _("Awaiting cancellation")
    AWAITING_RETURN = "awaiting_return", _("Awaiting return")
    APPROVED = "approved", _("Approved, to pay")
    PAYING = "paying", _("Paying")
    PAID = "paid", _("Paid")
    FAILED = "failed", _("Payout failed")
    UNKNOWN = "unknown", _("Payout unknown")
    REJECTED = "rejected", _("Rejected")
    WITHDRAWN = "withdrawn", _("Withdrawn")


# The statuses in which a refund gives its amount and its items back to the order.
RELEASED = (RefundStatus.REJECTED, RefundStatus.WITHDRAWN)
SENT = (RefundStatus.PAYING, RefundStatus.UNKNOWN, RefundStatus.PAID)
# The statuses in which somebody still has to act.
UNSETTLED = tuple(status for status in RefundStatus if status not in (RefundStatus.PAID, *RELEASED))

NEXT_STATUSES: dict[str, tuple[str, ...]] = {
    RefundStatus.IN_REVIEW: (
        RefundStatus.AWAITING_CANCELLATION,
        RefundStatus.AWAITING_RETURN,
        RefundStatus.APPROVED,
        RefundStatus.PAID,
        *RELEASED,
    ),
    RefundStatus.AWAITING_CANCELLATION: (RefundStatus.APPROVED, RefundStatus.IN_REVIEW, *RELEASED),
    RefundStatus.AWAITING_RETURN: (RefundStatus.APPROVED, RefundStatus.IN_REVIEW, *RELEASED),
    RefundStatus.APPROVED: (
        RefundStatus.PAYING,
        RefundStatus.PAID,
        RefundStatus.IN_REVIEW,
        *RELEASED,
    ),
    RefundStatus.PAYING: (RefundStatus.PAID, RefundStatus.FAILED, RefundStatus.UNKNOWN),
    RefundStatus.UNKNOWN: (RefundStatus.PAID, RefundStatus.FAILED, RefundStatus.PAYING),
    RefundStatus.PAID: (RefundStatus.FAILED,),
    RefundStatus.FAILED: (
        RefundStatus.APPROVED,
        RefundStatus.PAID,
        RefundStatus.IN_REVIEW,
        RefundStatus.REJECTED,
    ),
    RefundStatus.REJECTED: (),
    RefundStatus.WITHDRAWN: (),
}


class ReasonCode(models.TextChoices):
    CHANGED_MIND = "changed_mind", _("Changed their mind")
    QUALITY = "quality", _("Quality problem")
    WRONG_ITEM = "wrong_item", _("Wrong item")
    NOT_RECEIVED = "not_received", _("Not received")
    OTHER = "other", _("Other reason")


class Refund(ShopOwned):
    """One row of the ledger, from the buyer's confirmation to the payout."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    order = models.ForeignKey(
        Order, models.RESTRICT, related_name="refunds", verbose_name=_("order")
    )
    buyer_id = models.CharField(_("buyer"), max_length=128, blank=True)
    session_key = models.CharField(max_length=32, blank=True, db_index=True)
    proposal = models.OneToOneField(Proposal, models.RESTRICT, null=True, related_name="refund")
    started_by = models.CharField(_("started by"), max_length=150, blank=True)
    cancellation = models.OneToOneField(
        OrderChange, models.RESTRICT, null=True, related_name="refund"
    )
    status = models.CharField(_("status"), max_length=24, choices=RefundStatus)
    currency = models.CharField(_("currency"), max_length=3)
    amount = models.PositiveBigIntegerField(_("amount"))
    requested_amount = models.PositiveBigIntegerField(_("requested amount"))
    reason_code = models.CharField(_("reason"), max_length=16, choices=ReasonCode)
    reason = models.TextField(_("in the buyer's words"), blank=True)
    # A `tools.decisions.Decision`: the arithmetic, the rules that fired and the cited clause.
    decision = models.JSONField()
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")
    automatic = models.BooleanField(_("granted automatically"), default=False)
    needs_return = models.BooleanField(_("goods must come back"))
    return_tracking = models.CharField(_("return tracking number"), max_length=64, blank=True)
    returned_at = models.DateTimeField(_("goods received"), null=True)
    payout_reference = models.CharField(_("payout reference"), max_length=255, blank=True)
    created_at = models.DateTimeField(_("requested"))
    status_since = models.DateTimeField(_("in this status since"))

    class Meta:
        verbose_name = _("refund")
        verbose_name_plural = _("refunds")
        default_permissions = ("view", "add")
        permissions = [
            ("decide_refund", "Can approve or reject refunds"),
            ("receive_refund", "Can mark returned goods as received"),
            ("pay_refund", "Can pay refunds"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(amount__gt=0, amount__lte=F("requested_amount")),
                name="refund_within_request",
            ),
            models.CheckConstraint(
                condition=Q(proposal__isnull=False) | ~Q(started_by=""),
                name="refund_has_a_person_behind_it",
            ),
        ]
        indexes = [
            models.Index(fields=["shop", "status", "status_since"]),
            models.Index(fields=["shop", "status", "created_at"]),
            models.Index(fields=["shop", "created_at"]),
            models.Index(fields=["buyer_id", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.pk.hex[:8].upper()
