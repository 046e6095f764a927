from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate


def create_first_rows(**kwargs: Any) -> None:
    from shopagent_site.roles import make_roles
    from shopagent_site.sqlite.statistics import fix_statistics
    from tools.schedules import ensure_schedule

    ensure_schedule("shopagent_site.tasks.watch", minutes=1)
    ensure_schedule("shopagent_site.tasks.remove_expired", minutes=10)
    make_roles()
    if connection.vendor == "sqlite":
        fix_statistics()


class SiteConfig(AppConfig):
    name = "shopagent_site"
    verbose_name = "ShopAgent"

    def ready(self) -> None:
        post_migrate.connect(create_first_rows, sender=self)
