from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.utils import timezone

from shopagent_site.backups.archive import write_backup


class Command(BaseCommand):
    help = "Write the database and the secrets to one file. It is safe while the shop is serving."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path", nargs="?", default=".", type=Path, help="a new file, or a folder; default: ."
        )

    def handle(self, *, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"shopagent-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        write_backup(path)
        self.stdout.write(str(path))
