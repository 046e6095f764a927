from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from shopagent_site.backups.archive import restore_backup
from tools.management.base import COMMAND_LINE
from tools.restoring import distrust_ledger


class Command(BaseCommand):
    help = "Restore a backup into an empty database, and hold whatever may have been paid since."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--nothing-paid-since",
            action="store_true",
            help="hold nothing: the shop was stopped before this backup, and has not run since",
        )

    def handle(self, *, file: Path, nothing_paid_since: bool, **options: Any) -> None:
        taken_at = restore_backup(file, read_only=not nothing_paid_since).taken_at
        restored = f"Restored the backup of {taken_at:%Y-%m-%d %H:%M} UTC."
        if nothing_paid_since:
            self.stdout.write(restored)
            return
        held = distrust_ledger(taken_at=taken_at, actor=COMMAND_LINE)
        self.stdout.write(
            f"{restored} It knows of no payment made since, so:\n"
            "- The shop is read-only until you set another mode.\n"
            f"- Open refunds held under Discrepancies in the admin: {held}. Look for each in your "
            "payment records.\n"
            "- Every new refund of an order placed before now will be reviewed."
        )
