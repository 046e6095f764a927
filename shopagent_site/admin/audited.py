from typing import Any

from django.contrib.admin import ModelAdmin
from django.db.models import Model
from django.http import HttpRequest
from django.utils import translation

from conversations.models import IntentExample
from tools import audit
from tools.admin.operations import staff
from tools.models import Shop


class Audited(ModelAdmin):
    """Puts in the audit trail whatever the admin puts in a record's history."""

    def audited_details(self, record: Any) -> dict[str, Any]:
        return {}

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        self._audit(request, "added", obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        if fields := [name for part in message for name in part["changed"]["fields"]]:
            self._audit(request, "edited", obj, fields=fields)
        return super().log_change(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for record in queryset:
            self._audit(request, "deleted", record)
        return super().log_deletions(request, queryset)

    def _audit(self, request: HttpRequest, action: str, record: Model, **details: Any) -> None:
        with translation.override(None):
            # An example's name is a buyer's words, which must not outlive the example.
            name = f"#{record.pk}" if isinstance(record, IntentExample) else str(record)
            details |= {"model": self.opts.label, "name": name, **self.audited_details(record)}
        audit.record(Shop.live(), action, actor=staff(request), **details)
