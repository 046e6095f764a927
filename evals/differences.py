"""How one release differs from another."""

import json
from dataclasses import dataclass
from difflib import unified_diff

from conversations.models import Release
from conversations.releases import CHOICES

KINDS = {"+": "added", "-": "removed", " ": "same"}
HEADER_LINES = 2


@dataclass(frozen=True)
class Difference:
    label: str
    # Each line with its kind: "added", "removed" or "same".
    lines: list[tuple[str, str]]


def differences(*, old: Release, new: Release) -> list[Difference]:
    found = []
    for name in CHOICES:
        diff = list(unified_diff(_lines(old, name), _lines(new, name), n=1))[HEADER_LINES:]
        if lines := [(KINDS[line[0]], line[1:]) for line in diff if line[0] in KINDS]:
            found.append(Difference(str(getattr(Release, name).field.verbose_name), lines))
    return found


def _lines(release: Release, name: str) -> list[str]:
    value = getattr(release, name)
    if isinstance(value, dict):
        return [f"{key}: {json.dumps(value[key], ensure_ascii=False)}" for key in sorted(value)]
    return list(value.splitlines() if isinstance(value, str) else value)
