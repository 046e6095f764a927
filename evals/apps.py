from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


def create_schedules(**kwargs: Any) -> None:
    from tools.schedules import ensure_schedule

    ensure_schedule("evals.tasks.sweep", minutes=1)
    ensure_schedule("evals.tasks.sample_turns", minutes=60)


class EvalsConfig(AppConfig):
    name = "evals"
    verbose_name = _("Evals")

    def ready(self) -> None:
        post_migrate.connect(create_schedules, sender=self)
