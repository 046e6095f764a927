from typing import Any

from django.core.management.base import CommandParser

from conversations.rollouts import roll_back
from tools.management.base import COMMAND_LINE, ShopCommand


class Command(ShopCommand):
    help = "End the canary or, with none, bring back the previous release, from the next turn."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reason", default="", help="for the release history")

    def handle(self, *, reason: str, **options: Any) -> None:
        rollout = roll_back(actor=COMMAND_LINE, reason=reason)
        self.stdout.write(f"Every session is now on {rollout.live}.")
