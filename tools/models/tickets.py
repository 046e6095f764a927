from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tools.models.orders import Order
from tools.models.shops import ShopOwned


class TicketStatus(models.TextChoices):
    OPEN = "open", _("Waiting")
    CLAIMED = "claimed", _("With staff")
    CLOSED = "closed", _("Closed")


class Urgency(models.TextChoices):
    NORMAL = "normal", _("Normal")
    HIGH = "high", _("High")


class Ticket(ShopOwned):
    """A conversation that needs a person. While it is claimed, the agent is silent."""

    session_key = models.CharField(max_length=32, db_index=True)
    buyer_id = models.CharField(_("buyer"), max_length=128, blank=True, db_index=True)
    summary = models.TextField(_("summary"))
    urgency = models.CharField(_("urgency"), max_length=8, choices=Urgency, default=Urgency.NORMAL)
    status = models.CharField(
        _("status"), max_length=8, choices=TicketStatus, default=TicketStatus.OPEN
    )
    orders = models.ManyToManyField(Order, related_name="tickets", verbose_name=_("orders"))
    # The username of whoever holds it, or held it when it was closed.
    assignee = models.CharField(_("assignee"), max_length=150, blank=True)
    # The e-mail addresses and phone numbers that a guest has left.
    contact = models.CharField(max_length=500, blank=True)
    # When the buyer began to wait for staff. Null while staff have had the last word.
    waiting_since = models.DateTimeField(null=True)
    created_at = models.DateTimeField(_("opened"))

    class Meta:
        verbose_name = _("ticket")
        verbose_name_plural = _("tickets")
        constraints = [
            models.UniqueConstraint(
                fields=["session_key"],
                condition=~Q(status="closed"),
                name="one_open_ticket_per_session",
            )
        ]
        indexes = [
            models.Index(fields=["shop", "created_at"]),
            models.Index(fields=["shop", "status", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"
