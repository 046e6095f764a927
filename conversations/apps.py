from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


def create_first_rows(**kwargs: Any) -> None:
    from conversations.rollouts import record_settings
    from tools.schedules import ensure_schedule

    ensure_schedule("conversations.tasks.sweep", minutes=1)
    ensure_schedule("conversations.tasks.count_figures", minutes=5)
    record_settings()


def list_replies(**kwargs: Any) -> None:
    from conversations.replies.editing import list_replies_for_editing

    list_replies_for_editing()


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = _("Conversations")

    def ready(self) -> None:
        post_migrate.connect(create_first_rows, sender=self)
        post_migrate.connect(list_replies, sender=self)
