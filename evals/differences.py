"""How one release differs from another."""

import json
from dataclasses import dataclass

from conversations.models import Release
from conversations.releases import CHOICES
from policies.line_changes import line_changes


@dataclass(frozen=True)
class Difference:
    label: str
    # From `line_changes`.
    lines: list[tuple[str, str]]


def differences(*, old: Release, new: Release) -> list[Difference]:
    found = []
    for name in CHOICES:
        if lines := list(line_changes(_lines(old, name), _lines(new, name))):
            found.append(Difference(str(getattr(Release, name).field.verbose_name), lines))
    return found


def _lines(release: Release, name: str) -> list[str]:
    value = getattr(release, name)
    if isinstance(value, dict):
        return [f"{key}: {json.dumps(value[key], ensure_ascii=False)}" for key in sorted(value)]
    return list(value.splitlines() if isinstance(value, str) else value)
