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
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("release")
        verbose_name_plural = _("releases")

    def __str__(self) -> str:
        return f"r{self.pk} · {self.model or 'builtin'}"
