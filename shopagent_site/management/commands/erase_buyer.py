from typing import Any

from django.core.management.base import CommandParser

from shopagent_site.privacy.requests import erase_buyer
from tools.management.base import COMMAND_LINE, ShopCommand


class Command(ShopCommand):
    help = "Erase a buyer's personal data for good. The ledger keeps its figures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("buyer_id", metavar="ID", help="or a guest's e-mail address or phone")

    def handle(self, *, buyer_id: str, **options: Any) -> None:
        counts = erase_buyer(buyer_id=buyer_id, actor=COMMAND_LINE)
        self.stdout.write(f"Erased. {', '.join(f'{kind}: {n}' for kind, n in counts.items())}.")
