import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _


class Release(models.Model):
    """Everything that decides how the agent behaves. It never changes once it is stored."""

    fingerprint = models.CharField(max_length=64, unique=True, editable=False)
    prompt = models.TextField(_("prompt"))
    # Both are empty for the built-in engine.
    base_url = models.CharField(_("endpoint"), max_length=500, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    parameters = models.JSONField(_("parameters"), default=dict, blank=True)
    tools = models.JSONField(_("tools"))
    schema_hash = models.CharField(max_length=64, editable=False)
    note = models.CharField(_("note"), max_length=200, blank=True)
    # Empty if it came from the settings.
    author = models.CharField(_("by"), max_length=150, blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("release")
        verbose_name_plural = _("releases")
        default_permissions = ("view", "add")
        permissions = [
            ("promote_release", "Can promote a release that has passed its evals"),
            ("override_release", "Can promote a release that has not passed its evals"),
            ("rollback_release", "Can roll back a release"),
        ]

    def __str__(self) -> str:
        return f"r{self.pk} · {self.model or 'builtin'}"


class RolloutKind(models.TextChoices):
    CONFIGURED = "configured", _("Taken from the settings")
    PROMOTED = "promoted", _("Promoted")
    CANARY = "canary", _("Canary")
    CANARY_ENDED = "canary_ended", _("Canary rolled back")
    ROLLED_BACK = "rolled_back", _("Rolled back")


class Rollout(models.Model):
    """One entry of the release history, with the state that it left. The latest is in force."""

    # Unlike an id, it is never used again after a restored backup, so processes cache by it.
    stamp = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    kind = models.CharField(max_length=16, choices=RolloutKind)
    live = models.ForeignKey(Release, models.PROTECT, related_name="+")
    canary = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    # Each `[timestamp, percent]` is the canary's share of the sessions that start from then on.
    shares = models.JSONField(default=list)
    # What the settings and the shipped prompt described when the entry was made.
    configured = models.ForeignKey(
        Release, models.PROTECT, to_field="fingerprint", related_name="+"
    )
    # The entry whose live release a rollback would bring back.
    fallback = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    actor_name = models.CharField(_("by"), max_length=150, blank=True)
    reason = models.TextField(_("reason"), blank=True)
    # The number of the eval report that it was released on.
    report = models.PositiveBigIntegerField(null=True)
    overridden = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def percent(self) -> int:
        return self.shares[-1][1] if self.shares else 0
