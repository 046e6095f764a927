from django.db import models

from conversations.models.sessions import Session
from tools.models import Order


class GuestCode(models.Model):
    """A guest's request for a one-time code. The rows are also what the limits count.

    One is stored whether or not there is such an order.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="guest_codes")
    # As in `Turn.sender`.
    sender = models.CharField(max_length=32, db_index=True)
    order_key = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(db_index=True)

    # Set once a code is mailed. The address and the code are keyed hashes.
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="+")
    mailbox = models.CharField(max_length=32, blank=True, db_index=True)
    digest = models.CharField(max_length=32, blank=True, db_index=True)
    # Null once it is mailed, or will not be.
    mail_due_at = models.DateTimeField(null=True)

    attempts = models.PositiveSmallIntegerField(default=0)
    verified_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"guest code {self.pk}"
