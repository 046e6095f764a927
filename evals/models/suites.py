from django.db import models
from django.utils.translation import gettext_lazy as _


class Suite(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)

    class Meta:
        verbose_name = _("suite")
        verbose_name_plural = _("suites")
        default_permissions = ("view", "delete")

    def __str__(self) -> str:
        return self.name


class Task(models.Model):
    suite = models.ForeignKey(
        Suite, models.CASCADE, related_name="tasks", verbose_name=_("suite"), db_index=False
    )
    name = models.CharField(_("task id"), max_length=100)
    is_draft = models.BooleanField(_("draft"), default=False)
    # An `evals.specs.Spec`, with its snapshot. The two columns above repeat parts of it.
    content = models.JSONField()
    # For a task drafted from a live session, `evals.erasure.source_of` it.
    source = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        verbose_name = _("golden task")
        verbose_name_plural = _("golden tasks")
        constraints = [models.UniqueConstraint(fields=["suite", "name"], name="one_task_per_id")]

    def __str__(self) -> str:
        return self.name
