from typing import Any

from django.core.management.base import CommandParser

from shopagent_site.privacy.requests import export_buyer
from tools.management.base import COMMAND_LINE, ShopCommand


class Command(ShopCommand):
    help = "Print a buyer's data as one JSON document, unmasked."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("buyer_id", metavar="ID", help="or a guest's e-mail address or phone")

    def handle(self, *, buyer_id: str, **options: Any) -> None:
        self.stdout.write(export_buyer(buyer_id=buyer_id, actor=COMMAND_LINE))
