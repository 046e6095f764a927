import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _


class Heartbeat(models.Model):
    """One row: when a worker of the main queue, on any machine, last ran the minute's watch."""

    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.at.isoformat()


class SetAsideTask(models.Model):
    """A task that kept killing its worker. See `shopagent_site.crashes`."""

    # The function and its arguments, which are only ever ids.
    call = models.CharField(max_length=200, unique=True)
    # The admin page of what it worked on.
    path = models.CharField(max_length=200)
    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.call


class IncidentKind(models.TextChoices):
    STORAGE_FULL = "storage_full", _("The database's volume is full")
    WORKER_STOPPED = "worker_stopped", _("The workers or the database have stopped")
    STORAGE_LOW = "storage_low", _("The database's volume is nearly full")
    TASK_SET_ASIDE = "task_set_aside", _("A task kept killing its worker, and was set aside")
    MODEL_FAILING = "model_failing", _("The model is failing")
    BUDGET_SPENT = "budget_spent", _("Today's model budget is spent")
    PAYOUT_FAILED = "payout_failed", _("A payout has failed")
    DISCREPANCY = "discrepancy", _("A refund has a discrepancy")
    APPROVAL_OVERDUE = "approval_overdue", _("A refund has waited too long for approval")
    NEW_TICKET = "new_ticket", _("A buyer is waiting for a person")


class Incident(models.Model):
    """Something that needs a person now. The row goes when it clears. It names no buyer."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=24, choices=IncidentKind)
    # Tells incidents of one kind apart.
    key = models.CharField(max_length=80)
    # A few words that need no translation, such as a refund's id and amount.
    subject = models.CharField(max_length=200)
    # The admin page on which to deal with it.
    path = models.CharField(max_length=200)
    opened_at = models.DateTimeField()
    # Null once sent. While a worker is sending, it lies ahead, so no other worker does.
    mail_due_at = models.DateTimeField(null=True)
    webhook_due_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_incident_at_once")]

    def __str__(self) -> str:
        return " · ".join(filter(None, [self.get_kind_display(), self.subject]))
