from dataclasses import dataclass

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models.proposals import OrderChange
from tools.models.refunds import Refund
from tools.models.shops import ShopOwned
from tools.models.tickets import Ticket


class ActorKind(models.TextChoices):
    BUYER = "buyer", _("Buyer")
    STAFF = "staff", _("Staff")
    API = "api", _("API key")
    SYSTEM = "system", _("ShopAgent itself")


@dataclass(frozen=True)
class Actor:
    kind: ActorKind
    name: str = ""


BUYER = Actor(ActorKind.BUYER)
SYSTEM = Actor(ActorKind.SYSTEM)


class AuditEntry(ShopOwned):
    """Who changed a refund, an order change, a ticket or the shop itself, when, and why."""

    refund = models.ForeignKey(Refund, models.CASCADE, null=True, related_name="audit_entries")
    change = models.ForeignKey(OrderChange, models.CASCADE, null=True, related_name="audit_entries")
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="audit_entries")
    session_key = models.CharField(max_length=32, blank=True, db_index=True)
    action = models.CharField(_("action"), max_length=32)
    old_status = models.CharField(max_length=24, blank=True)
    new_status = models.CharField(max_length=24, blank=True)
    actor_kind = models.CharField(max_length=8, choices=ActorKind)
    actor_name = models.CharField(_("by"), max_length=150, blank=True)
    note = models.TextField(_("note"), blank=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")
        default_permissions = ("view",)
        ordering = ["id"]
        indexes = [
            models.Index(fields=["action"]),
            models.Index(fields=["actor_name"]),
            models.Index(fields=["shop", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.action
