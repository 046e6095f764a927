"""The replies as shipped, and the rules that a shop's own wording must keep."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.grounding import cited_ids

PLACEHOLDER = re.compile(r"\{(\w+)\}")
# Without these a buyer would not know what they confirm, or could not act on the reply.
ESSENTIAL = frozenset(
    {"amount", "address", "terms", "items", "orders", "passage", "citation", "code"}
)


@dataclass(frozen=True)
class Reply:
    name: str
    group: str
    defaults: dict[str, str]

    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(PLACEHOLDER.findall(self.defaults["en"])))

    def validate(self, text: str) -> None:
        used = set(PLACEHOLDER.findall(text))
        if unknown := used - set(self.placeholders):
            raise ValidationError(_("This reply has no %(names)s.") % {"names": _spell(unknown)})
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise ValidationError(_("Braces may only surround a placeholder's name."))
        if lost := ESSENTIAL.intersection(self.placeholders) - used:
            raise ValidationError(_("This reply must keep %(names)s.") % {"names": _spell(lost)})
        if cited_ids(text):
            raise ValidationError(_("A reply cannot cite a passage by itself."))


@cache
def catalogue() -> dict[str, Reply]:
    return {
        name: Reply(name, path.stem, defaults)
        for path in sorted((settings.BASE_DIR / "templates" / "replies").glob("*.toml"))
        for name, defaults in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def _spell(names: set[str] | frozenset[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))
