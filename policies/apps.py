from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class PoliciesConfig(AppConfig):
    name = "policies"
    verbose_name = _("Policies")

    def ready(self) -> None:
        post_migrate.connect(create_first_rows, sender=self)


def create_first_rows(using: str, **kwargs: Any) -> None:
    from django_q.models import Schedule

    from policies.versions import create_first_version

    create_first_version(using=using)
    Schedule.objects.using(using).get_or_create(
        func="policies.tasks.queue_embedding",
        defaults={"name": "Embed policy passages", "schedule_type": Schedule.HOURLY},
    )
