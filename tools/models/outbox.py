import uuid

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class OutboundStatus(models.TextChoices):
    QUEUED = "queued", _("To be sent")
    ACCEPTED = "accepted", _("Accepted")
    FAILED = "failed", _("Given up")


class OutboundEvent(models.Model):
    """Something that the live shop's own system is to be told, and how far that has got."""

    webhook_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    type = models.CharField(_("type"), max_length=32)
    # The record as it stood, so that every attempt sends the same. It is not masked.
    data = models.JSONField()
    # Whom `data` is about, for searching and erasing.
    buyer_id = models.CharField(_("buyer"), max_length=128, blank=True, db_index=True)
    session_key = models.CharField(max_length=32, blank=True, db_index=True)
    order_key = models.CharField(max_length=64, blank=True, db_index=True)
    created_at = models.DateTimeField(_("time"), db_index=True)

    status = models.CharField(
        _("status"), max_length=8, choices=OutboundStatus, default=OutboundStatus.QUEUED
    )
    # Each is `{at, outcome}`, oldest first. An outcome is an HTTP status or a fault's name.
    attempts = models.JSONField(default=list)
    next_attempt_at = models.DateTimeField()
    give_up_at = models.DateTimeField()
    # Until then no event is sent: this one is on its way, or has just met with silence.
    blocks_until = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("outgoing event")
        verbose_name_plural = _("outgoing events")
        default_permissions = ("view",)
        permissions = [("resend_outboundevent", "Can resend an outgoing event")]
        indexes = [
            models.Index(fields=["status", "next_attempt_at"]),
            models.Index(
                fields=["blocks_until"],
                condition=Q(blocks_until__isnull=False),
                name="events_that_block",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.type} #{self.pk}"
