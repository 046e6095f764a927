"""The shop's own wordings, laid over the defaults."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import Manager

from conversations.models import ReplyWording
from conversations.replies.catalogue import catalogue
from conversations.staff_edits import Watch


class Wordings:
    def __init__(self) -> None:
        self.edited: dict[tuple[str, str], str] = {}
        self.watch = Watch("conversations.ReplyWording", stamp="edited_at", reload=self.reload)

    def text(self, name: str, language: str) -> str:
        self.watch.check()
        return self.edited.get((name, language)) or catalogue()[name].defaults[language]

    def reload(self, rows: Manager[ReplyWording]) -> None:
        edited = {}
        for row in rows.filter(name__in=catalogue()).exclude(en="", zh=""):
            for language, text in ("en", row.en), ("zh", row.zh):
                # An upgrade may have changed what a reply has to say. Then its default applies.
                with suppress(ValidationError):
                    catalogue()[row.name].validate(text)
                    edited[row.name, language] = text
        self.edited = edited


wordings = Wordings()


def list_replies_for_editing() -> None:
    """Keep one row for each reply that is shipped."""
    ReplyWording.objects.exclude(name__in=catalogue()).delete()
    rows = [ReplyWording(name=name) for name in catalogue()]
    ReplyWording.objects.bulk_create(rows, ignore_conflicts=True)
