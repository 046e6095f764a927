from typing import Any

from django.core.management.base import CommandParser

from evals.suites import export_tasks, find_suite
from tools.management.base import ShopCommand


class Command(ShopCommand):
    help = "Print a suite's golden tasks as JSON Lines, with personal details replaced."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--suite", help="needed if there are several")

    def handle(self, *, suite: str | None, **options: Any) -> None:
        for line in export_tasks(find_suite(suite).tasks.order_by("name")):
            self.stdout.write(line)
