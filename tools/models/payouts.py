import uuid

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tools.models.refunds import Refund
from tools.models.shops import ShopOwned


class PayoutStatus(models.TextChoices):
    SENDING = "sending", _("Being sent")
    PENDING = "pending", _("Accepted, not yet paid")
    UNKNOWN = "unknown", _("No clear answer")
    PAID = "paid", _("Paid")
    FAILED = "failed", _("Failed")


class Payout(ShopOwned):
    """One order to a gateway. Its id is the idempotency key, and it is stored before it is sent."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    refund = models.ForeignKey(Refund, models.CASCADE, related_name="payouts")
    gateway = models.CharField(_("gateway"), max_length=16)
    # Copied, so that every attempt under this key says exactly the same.
    amount = models.PositiveBigIntegerField(_("amount"))
    currency = models.CharField(_("currency"), max_length=3)
    payment_reference = models.CharField(_("payment reference"), max_length=255, blank=True)
    # The order's figure when this was first sent. If it rises, the shop may have paid this itself.
    refunded_outside = models.PositiveBigIntegerField(default=0)
    status = models.CharField(
        _("status"), max_length=8, choices=PayoutStatus, default=PayoutStatus.SENDING
    )
    settled_by_hand = models.BooleanField(_("settled by hand"), default=False)
    reference = models.CharField(_("payout reference"), max_length=255, blank=True)
    cause = models.CharField(_("cause"), max_length=500, blank=True)
    checks = models.PositiveIntegerField(default=0)
    # While a worker is calling the gateway this lies ahead, so no other worker does.
    next_check_at = models.DateTimeField(_("next check"), null=True)
    created_at = models.DateTimeField(_("first sent"))

    class Meta:
        verbose_name = _("payout")
        verbose_name_plural = _("payouts")
        default_permissions = ()
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["refund"], condition=~Q(status="failed"), name="refund_paid_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["shop", "next_check_at"],
                condition=Q(next_check_at__isnull=False),
                name="payouts_to_check",
            )
        ]

    def __str__(self) -> str:
        return str(self.pk)


class DiscrepancyKind(models.TextChoices):
    PAID_AFTER_ALL = "paid_after_all", _("The gateway has paid a payout recorded as failed.")
    FAILED_AFTER_ALL = "failed_after_all", _("The gateway has failed a payout recorded as paid.")
    NO_RECORD = "no_record", _("The gateway has no record of a payout that it had accepted.")
    UNSETTLED = "unsettled", _("The gateway has given no clear answer for an hour.")
    SLOW = "slow", _("The gateway accepted this payout over a week ago, and has not paid it.")
    GATEWAY_GONE = "gateway_gone", _("This payout's gateway is no longer configured.")
    NOT_CANCELLED = "not_cancelled", _("The order was refunded as cancelled, and no longer is.")
    OVERDRAWN = "overdrawn", _("With the shop's own refunds, more has gone back than was paid.")
    RESTORED = "restored", _("This refund is from a backup, and may have been paid since.")


class Discrepancy(ShopOwned):
    """Something that the ledger and the outside world disagree on. Only a person can settle it."""

    refund = models.ForeignKey(
        Refund, models.CASCADE, related_name="discrepancies", verbose_name=_("refund")
    )
    payout = models.ForeignKey(Payout, models.CASCADE, null=True, related_name="discrepancies")
    kind = models.CharField(_("what disagrees"), max_length=16, choices=DiscrepancyKind)
    created_at = models.DateTimeField(_("found"))
    resolved_at = models.DateTimeField(_("resolved"), null=True)

    class Meta:
        verbose_name = _("discrepancy")
        verbose_name_plural = _("discrepancies")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.get_kind_display()
