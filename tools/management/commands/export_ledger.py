from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from tools.ledger_export import ledger_csv
from tools.management.base import ShopCommand
from tools.models import Refund, Shop


class Command(ShopCommand):
    help = "Print the ledger as CSV, oldest refund first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--since", type=date.fromisoformat, metavar="YYYY-MM-DD")

    def handle(self, *, since: date | None, **options: Any) -> None:
        refunds = Refund.objects.all()
        if since:
            refunds = refunds.filter(created_at__gte=Shop.live().start_of(since))
        for line in ledger_csv(refunds):
            self.stdout.write(line, ending="")
