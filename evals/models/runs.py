from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Release


class RunStatus(models.TextChoices):
    RUNNING = "running", _("Running")
    FINISHED = "finished", _("Finished")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Failed")


class Verdict(models.TextChoices):
    PASSED = "passed", _("Passed")
    FAILED = "failed", _("Failed")
    ERROR = "error", _("Error")


class Run(models.Model):
    """One suite, tried on one release. Once it has ended it is a report, and never changes."""

    # A name and no link, so that a report outlives its suite.
    suite_name = models.CharField(_("suite"), max_length=100)
    suite_digest = models.CharField(max_length=64)
    release = models.ForeignKey(
        Release, models.PROTECT, related_name="runs", verbose_name=_("release")
    )
    repeat = models.PositiveSmallIntegerField()
    # The live shop's settings at the start, which each sandbox copies.
    shop_settings = models.JSONField()
    status = models.CharField(max_length=16, choices=RunStatus, default=RunStatus.RUNNING)
    # Whoever holds this number may work on the run. After `resume_at`, it passes to another.
    baton = models.PositiveIntegerField(default=0)
    resume_at = models.DateTimeField()
    # From `evals.reports.summarise`, once it has finished.
    summary = models.JSONField(default=dict)
    started_by = models.CharField(max_length=150)
    cancelled_because = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("eval run")
        verbose_name_plural = _("eval runs")
        default_permissions = ("view", "add")

    def __str__(self) -> str:
        return f"#{self.pk}"


class TaskVersion(models.Model):
    """A task as it was when it ran. It never changes, so runs share it."""

    digest = models.CharField(primary_key=True, max_length=64)
    content = models.JSONField()
    source = models.CharField(max_length=64, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


class Attempt(models.Model):
    """One try at one task. Its sandbox is gone, so it keeps the masked traces itself."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="attempts")
    task = models.ForeignKey(TaskVersion, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    number = models.PositiveSmallIntegerField()
    tags = models.JSONField()
    # Empty until it has run.
    verdict = models.CharField(max_length=8, choices=Verdict, blank=True)
    # Each is an `evals.scoring.Check`.
    checks = models.JSONField(default=list)
    # An `evals.scoring.Figures`.
    figures = models.JSONField(default=dict)
    # The steps of each turn.
    traces = models.JSONField(default=list)
    policy_version = models.PositiveBigIntegerField(null=True)

    class Meta:
        verbose_name = _("attempt")
        verbose_name_plural = _("attempts")
        default_permissions = ()
        indexes = [models.Index(fields=["run", "verdict"])]

    def __str__(self) -> str:
        return self.name
