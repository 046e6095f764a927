from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from shopagent_site.demo.colleagues import ACCOUNTS, ADMIN
from shopagent_site.demo.history import load_history
from shopagent_site.demo.loading import load_shop, load_tasks, renew_admin_password
from shopagent_site.serving import serve


class Command(BaseCommand):
    help = "Load a demo shop into a database of its own, and serve it with a storefront."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", default=8000, type=int, help="default: %(default)s")

    def handle(self, *, port: int, **options: Any) -> None:
        if not settings.SHOPAGENT_DEMO:
            raise CommandError("Run this as `shopagent demo`, which keeps it off the real data.")
        serve(host="127.0.0.1", port=port, prepare=_prepare)


def _prepare(url: str) -> list[str]:
    load_shop()
    load_tasks()
    load_history()
    return [
        f"Storefront: {url}/demo/",
        f"Admin:      {url}/admin/",
        f"Username:   {ADMIN.name}",
        f"Password:   {renew_admin_password()}",
        f"The same password opens one account for each role: {', '.join(ACCOUNTS)}.",
    ]
