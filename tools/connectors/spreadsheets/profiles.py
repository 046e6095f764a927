"""A profile says what a platform calls each column and each status. Ours are in `layouts/`."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from tools.connectors.spreadsheets.tables import plain
from tools.errors import InvalidInput

FOLDER = Path(__file__).with_name("layouts")
PLAIN = "plain"
ALWAYS_REQUIRED = ("order_id", "total", "placed_at")
STATUS_FIELDS = ("status", "payment_status", "shipping_status")
ABOUT_REFUNDS = re.compile(r"(?:refund|退款)(?!able|status|reason|date|edat|状态|原因|时间)")


class Meaning(models.TextChoices):
    """What a status word says about an order."""

    UNPAID = "unpaid", _("Unpaid")
    PART_PAID = "part_paid", _("Paid in part")
    PAID = "paid", _("Paid")
    SHIPPED = "shipped", _("Shipped")
    DELIVERED = "delivered", _("Delivered")
    CANCELLED = "cancelled", _("Cancelled")
    PART_REFUNDED = "part_refunded", _("Refunded in part")
    REFUNDED = "refunded", _("Refunded in full")
    NOTHING = "nothing", _("Says nothing about payment or shipping")


class MissingColumns(InvalidInput):
    """Staff can mend this by mapping the columns."""


class Profile(BaseModel, frozen=True, extra="forbid"):
    # Blank for a mapping that staff saved.
    name: str
    # Each field's possible headers, the preferred one first.
    columns: dict[str, list[str]]
    words: dict[Meaning, list[str]]
    # The status words that staff have explained.
    taught: dict[str, Meaning] = {}
    required: list[str] = [*ALWAYS_REQUIRED, "status"]
    currency: str | None = None
    day_first: bool | None = None
    email_is_buyer: bool = False

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The place in the header of each field that it has."""
        places = {plain(name): index for index, name in reversed(list(enumerate(header)))}
        found = {
            field: [places[name] for name in map(plain, names) if name in places]
            for field, names in self.columns.items()
        }
        return {field: indexes[0] for field, indexes in found.items() if indexes}

    def require(self, header: Sequence[str]) -> dict[str, int]:
        places = self.locate(header)
        if missing := [self.columns[field][0] for field in self.required if field not in places]:
            raise MissingColumns(_("The file has no column for: %s.") % ", ".join(missing))
        names = [plain(name) for name in header]
        # The count of products is only a hint, and staff cannot map it.
        relied_on = [index for field, index in places.items() if field != "kinds"]
        if twice := [header[index] for index in relied_on if names.count(names[index]) > 1]:
            raise InvalidInput(_("Two columns are named “%s”. Rename or remove one.") % twice[0])
        unread = [name for name in header if ABOUT_REFUNDS.search(plain(name))]
        # Passing over the shop's own refunds would pay them again. Only staff may decide to.
        if unread and self.name and "refunded" not in places:
            raise MissingColumns(_("The column “%s” may hold refunds, and is unknown.") % unread[0])
        return places

    def meanings(self) -> dict[str, Meaning]:
        known = {word: meaning for meaning, words in self.words.items() for word in words}
        return {plain(word): meaning for word, meaning in (known | self.taught).items()}

    def remapped(
        self, *, columns: dict[str, str], taught: dict[str, Meaning], day_first: bool | None
    ) -> "Profile":
        """This profile with staff's choices laid over it. A blank header leaves a field out."""
        headers = self.columns | {field: [header] for field, header in columns.items()}
        return self.model_copy(
            update={
                "name": "",
                "columns": {field: names for field, names in headers.items() if any(names)},
                "taught": taught,
                "required": list(ALWAYS_REQUIRED),
                "day_first": day_first,
            }
        )


@cache
def shipped_profiles() -> dict[str, Profile]:
    return {
        path.stem: Profile.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))
        for path in sorted(FOLDER.glob("*.toml"))
    }


@cache
def known_headers() -> frozenset[str]:
    columns = (names for each in shipped_profiles().values() for names in each.columns.values())
    return frozenset(plain(name) for names in columns for name in names)


def closest_profile(header: Sequence[str]) -> Profile:
    """The one that knows most of the header, if it knows enough to be more than chance."""
    profiles = shipped_profiles()
    best = max(profiles.values(), key=lambda profile: len(profile.locate(header)))
    return best if len(best.locate(header)) > 2 else profiles[PLAIN]
