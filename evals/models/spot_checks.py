from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Turn


class Judgement(models.TextChoices):
    RIGHT = "right", _("Right")
    WRONG_TOOL = "wrong_tool", _("Wrong tool")
    WRONG_ARGUMENTS = "wrong_arguments", _("Wrong arguments")
    DID_NOT_ASK = "did_not_ask", _("Failed to ask back")
    WRONG_ANSWER = "wrong_answer", _("Wrong answer")


class SpotCheck(models.Model):
    """A live turn that was drawn by lot for staff to judge."""

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="+")
    day = models.DateField(db_index=True)
    judgement = models.CharField(max_length=16, choices=Judgement, blank=True)
    judged_by = models.CharField(max_length=150, blank=True)

    class Meta:
        verbose_name = _("spot check")
        verbose_name_plural = _("spot checks")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return f"#{self.pk}"
