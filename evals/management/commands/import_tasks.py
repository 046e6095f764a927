from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from evals.suites import import_tasks
from tools.management.base import ShopCommand


class Command(ShopCommand):
    help = "Add golden tasks from a JSON Lines file. A task replaces the one with the same id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--suite", required=True, help="made if it does not exist")

    def handle(self, *, file: Path, suite: str, **options: Any) -> None:
        try:
            with file.open("rb") as lines:
                tasks = import_tasks(file=lines, suite_name=suite)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        self.stdout.write(f"Tasks imported into {suite}: {len(tasks)}")
