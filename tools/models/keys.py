from django.db import models
from django.utils.translation import gettext_lazy as _
from rest_framework_api_key.models import AbstractAPIKey


class Scope(models.TextChoices):
    CHAT = "chat", _("Chat on behalf of buyers")
    ORDERS = "orders", _("Read and update orders and stock")
    REFUNDS = "refunds", _("Read, decide and pay refunds")
    RETURNS = "returns", _("Mark returned goods as received")
    TRACES = "traces", _("Read traces and tickets")
    METRICS = "metrics", _("Read Prometheus metrics")


class ApiKey(AbstractAPIKey):
    scopes = models.JSONField(_("scopes"), default=list)

    class Meta:
        ordering = ["-created"]
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
