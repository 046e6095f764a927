from typing import Any

from django.core.management import BaseCommand, CommandParser

from shopagent_site.first_run import has_administrator, setup_link
from shopagent_site.serving import serve


class Command(BaseCommand):
    help = "Migrate, then run the web server and the background workers."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", default=8000, type=int, help="default: %(default)s")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        serve(host=host, port=port, prepare=_next_step)


def _next_step(url: str) -> list[str]:
    if has_administrator():
        return [f"Admin: {url}/admin/"]
    return ["Set up your shop and its first account within 24 hours, at:", setup_link(url)]
