from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


def create_schedules(**kwargs: Any) -> None:
    from tools.schedules import ensure_schedule

    ensure_schedule("shopagent_site.tasks.watch", minutes=1)


class SiteConfig(AppConfig):
    name = "shopagent_site"
    verbose_name = "ShopAgent"

    def ready(self) -> None:
        post_migrate.connect(create_schedules, sender=self)
