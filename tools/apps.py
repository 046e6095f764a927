from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


def create_first_rows(**kwargs: Any) -> None:
    from tools.models.shops import LIVE, Shop
    from tools.schedules import ensure_schedule

    Shop.objects.get_or_create(pk=LIVE)
    ensure_schedule("tools.tasks.reconcile", minutes=1)
    ensure_schedule("tools.tasks.sweep_imports", minutes=5)
    ensure_schedule("tools.tasks.sweep_events", minutes=1)


class ToolsConfig(AppConfig):
    name = "tools"
    verbose_name = _("Shop")

    def ready(self) -> None:
        import_module("tools.catalog")
        if settings.SHOPAGENT_TOOLS:
            from tools.own_tools import load_own_tools

            load_own_tools(settings.SHOPAGENT_TOOLS)
        post_migrate.connect(create_first_rows, sender=self)
