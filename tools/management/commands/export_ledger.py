from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from tools.ledger_export import ledger_csv
from tools.management.base import ShopCommand


class Command(ShopCommand):
    help = "Print the ledger as CSV, oldest refund first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--since", type=date.fromisoformat, metavar="YYYY-MM-DD")

    def handle(self, *, since: date | None, **options: Any) -> None:
        for line in ledger_csv(first_day=since):
            self.stdout.write(line, ending="")
