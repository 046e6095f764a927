import uuid
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from conversations.intents.labels import Intent
from conversations.models.releases import Release
from conversations.models.sessions import Session, where_set
from tools.models import AuditEntry, Photo, Proposal, ShopOwned


class Action(models.TextChoices):
    ASK = "ask"
    CONFIRM = "confirm"
    DECLINE = "decline"
    # A guest has typed a one-time code.
    VERIFY = "verify"


class TurnStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"


class StopReason(models.TextChoices):
    FINAL_ANSWER = "final_answer", _("Answered")
    MAX_STEPS = "max_steps", _("Step limit reached")
    EMPTY_ANSWER = "empty_answer", _("Empty answer")
    MODEL_ERROR = "model_error", _("Model error")
    WITH_STAFF = "with_staff", _("With staff")


class Awaiting(models.TextChoices):
    DETAILS = "details", _("Details from the buyer")
    CONFIRMATION = "confirmation", _("The buyer's confirmation")
    STAFF = "staff", _("A person")


class Role(models.TextChoices):
    BUYER = "buyer", _("Buyer")
    AGENT = "agent", _("Agent")
    STAFF = "staff", _("Staff")


class Notice(models.TextChoices):
    """A line that tells the buyer whether they are now talking to a person."""

    JOINED = "joined"
    LEFT = "left"


class Rating(models.TextChoices):
    UP = "up", _("Helpful")
    DOWN = "down", _("Not helpful")


class Turn(ShopOwned):
    """One message's place in its session's queue, and the figures of its reply.

    It holds no text, so it is small, and lists and charts can scan many.
    """

    trace_id = models.UUIDField(_("trace"), default=uuid.uuid4, unique=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="turns", db_index=False)
    number = models.PositiveIntegerField()
    message_id = models.CharField(max_length=128, blank=True)
    # A keyed hash of the buyer's id or the guest's address, for rate limits and budgets.
    sender = models.CharField(max_length=32)
    action = models.CharField(max_length=8, choices=Action, default=Action.ASK)
    answered_proposal = models.ForeignKey(
        Proposal, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    status = models.CharField(max_length=8, choices=TurnStatus)
    received_at = models.DateTimeField(_("received"))
    started_at = models.DateTimeField(null=True)

    release = models.ForeignKey(
        Release,
        models.PROTECT,
        null=True,
        related_name="+",
        verbose_name=_("release"),
        db_index=False,
    )
    engine = models.CharField(_("engine"), max_length=8, blank=True)
    intent = models.CharField(_("intent"), max_length=16, choices=Intent, blank=True)
    stop_reason = models.CharField(_("stop reason"), max_length=16, choices=StopReason, blank=True)
    awaiting = models.CharField(_("awaiting"), max_length=16, choices=Awaiting, blank=True)
    model_calls = models.PositiveSmallIntegerField(_("model calls"), default=0)
    prompt_tokens = models.PositiveIntegerField(_("prompt tokens"), default=0)
    completion_tokens = models.PositiveIntegerField(_("completion tokens"), default=0)
    # In millionths of the currency that the model's prices are given in.
    cost = models.PositiveBigIntegerField(_("cost"), default=0)
    latency_ms = models.PositiveIntegerField(_("latency"), default=0)
    rating = models.CharField(_("rating"), max_length=4, choices=Rating, blank=True)
    # What staff search and filter by, so that no list has to read a trace.
    order_key = models.CharField(max_length=64, blank=True)
    tools = models.TextField(blank=True)
    errors = models.TextField(blank=True)
    guards = models.TextField(blank=True)

    # True on the one instance, among all threads and processes, that set the turn running.
    claimed_here = False
    # True if that instance took it over from a process that died.
    interrupted = False

    class Meta:
        verbose_name = _("turn")
        verbose_name_plural = _("turns")
        constraints = [
            models.UniqueConstraint(fields=["session", "number"], name="turns_in_order"),
            models.UniqueConstraint(
                fields=["session"], condition=Q(status="running"), name="one_running_turn"
            ),
            models.UniqueConstraint(
                fields=["session", "message_id"],
                condition=Q(message_id__gt=""),
                name="one_turn_per_message_id",
            ),
        ]
        indexes = [
            models.Index(fields=["sender", "received_at"]),
            models.Index(fields=["shop", "received_at"]),
            # Few turns meet an error or a guard, so the others do not pay for these two.
            models.Index(
                fields=["shop", "received_at"], condition=Q(errors__gt=""), name="turns_with_errors"
            ),
            models.Index(
                fields=["shop", "received_at"], condition=Q(guards__gt=""), name="turns_with_guards"
            ),
            where_set("answered_proposal", name="turn_by_proposal"),
            where_set("release", name="turns_by_release"),
            models.Index(
                fields=["shop", "rating", "received_at"],
                condition=Q(rating__gt=""),
                name="turns_by_rating",
            ),
            models.Index(
                fields=["order_key"], condition=Q(order_key__gt=""), name="turns_by_order"
            ),
        ]

    def __str__(self) -> str:
        return self.trace_id.hex

    @cached_property
    def question(self) -> str:
        return self.messages.get(role=Role.BUYER).text


class Message(models.Model):
    """One entry of the transcript, as the buyer sees it. Unlike a trace, it is not masked."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="messages")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="messages")
    # The turn that it belongs to or follows. In a burst, ids alone would part question and reply.
    turn_number = models.PositiveIntegerField()
    role = models.CharField(max_length=8, choices=Role)
    # The username behind a staff message. The buyer is never shown it.
    author = models.CharField(max_length=150, blank=True)
    notice = models.CharField(max_length=8, choices=Notice, blank=True)
    text = models.TextField()
    citations = models.JSONField(default=list)
    choices = models.JSONField(default=list)
    tool_calls = models.JSONField(default=list)
    proposal = models.ForeignKey(
        Proposal, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+", db_index=False)
    proposal_summary = models.TextField(blank=True)
    # A provider's own fields on this reply, which it wants back in later requests.
    vendor_fields = models.JSONField(default=dict)
    # The change that this message tells the buyer about.
    news = models.ForeignKey(
        AuditEntry, models.SET_NULL, null=True, related_name="told_in", db_index=False
    )
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["news"], condition=Q(news__isnull=False), name="news_told_once"
            )
        ]
        indexes = [
            models.Index(fields=["session", "turn_number"]),
            where_set("photo", name="message_by_photo"),
            where_set("proposal", name="message_by_proposal"),
        ]

    def __str__(self) -> str:
        return f"{self.role} {self.pk}"


class Trace(models.Model):
    """A turn's steps, masked before they were written."""

    turn = models.OneToOneField(Turn, models.CASCADE, primary_key=True, related_name="trace")
    steps = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.turn)
