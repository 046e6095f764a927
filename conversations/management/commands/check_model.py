from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from conversations.engines.llm.diagnosis import check_model


class Command(BaseCommand):
    help = "Make a real tool call to the configured model, and say what is wrong if it fails."

    def handle(self, **options: Any) -> None:
        if provider := settings.AGENT_PARAMETERS.get("provider"):
            self.stdout.write(f"Checking {settings.AGENT_MODEL}, with the {provider} preset.")
        for finding in check_model():
            quote = f" ({' '.join(finding.quote.split())})" if finding.quote else ""
            if finding.level == "error":
                raise CommandError(finding.text + quote)
            self.stdout.write(f"{finding.level}: {finding.text}{quote}")
