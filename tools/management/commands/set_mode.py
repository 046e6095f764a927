from typing import Any

from django.core.management.base import CommandParser

from tools import money
from tools.management.base import COMMAND_LINE, ShopCommand
from tools.models import Mode, Shop
from tools.shops import set_mode


class Command(ShopCommand):
    help = "Choose what the agent may do. It takes effect at once in running servers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("mode", choices=Mode.values)
        parser.add_argument("--limit", help="the most to grant automatically per order: 500.00")

    def handle(self, *, mode: str, limit: str | None, **options: Any) -> None:
        shop = set_mode(shop=Shop.live(), mode=mode, limit=limit, actor=COMMAND_LINE)
        most = money.decimal_string(shop.order_limit, shop.currency)
        self.stdout.write(f"Mode: {shop.mode}. Automatic limit per order: {most} {shop.currency}.")
