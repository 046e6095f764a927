from typing import Any

from django.core.management.base import BaseCommand, CommandError

from tools.errors import ShopError
from tools.models import Actor, ActorKind

COMMAND_LINE = Actor(ActorKind.STAFF, "command line")


class ShopCommand(BaseCommand):
    """Reports a service's refusal as one line, with no traceback."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ShopError as error:
            raise CommandError(str(error)) from error
