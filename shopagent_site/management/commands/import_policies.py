from django.utils import timezone, translation

from policies.management.commands import import_policies
from policies.models import PolicyVersion
from policies.versions import current_version
from tools import audit
from tools.management.base import COMMAND_LINE
from tools.models import Shop


class Command(import_policies.Command):
    """Policies know nothing of the audit trail themselves."""

    def publish(self, documents: dict[str, str]) -> PolicyVersion:
        before = current_version(timezone.now())
        version = super().publish(documents)
        if version != before:
            with translation.override(None):
                details = {"model": version._meta.label, "name": str(version)}
            audit.record(Shop.live(), "added", actor=COMMAND_LINE, **details)
        return version
