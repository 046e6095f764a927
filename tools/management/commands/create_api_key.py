from typing import Any

from django.core.management.base import CommandParser

from tools.keys import create_api_key
from tools.management.base import COMMAND_LINE, ShopCommand
from tools.models import Scope


class Command(ShopCommand):
    help = "Create a key for the shop's own server, and print it alone on the last line."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scopes", required=True, help=f"any of {','.join(Scope.values)}")

    def handle(self, *, name: str, scopes: str, **options: Any) -> None:
        wanted = scopes.replace(",", " ").split()
        _key, secret = create_api_key(name=name, scopes=wanted, actor=COMMAND_LINE)
        self.stdout.write("Keep this key now. It cannot be shown again.")
        self.stdout.write(secret)
