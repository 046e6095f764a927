"""Compiles the .po catalogues without GNU gettext. The build runs this too, without Django."""

import os
from pathlib import Path

LOCALE_DIR = Path(__file__).parent / "locale"


def compile_catalogues() -> None:
    """Bring each .mo up to date. A wheel holds no .po, so there this does nothing."""
    for source in LOCALE_DIR.glob("*/LC_MESSAGES/*.po"):
        target = source.with_suffix(".mo")
        if not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
            _compile(source, target)


def _compile(source: Path, target: Path) -> None:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    # Processes that start together must never read half a file.
    draft = target.with_suffix(f".{os.getpid()}.mo")
    with source.open("rb") as po, draft.open("wb") as mo:
        write_mo(mo, read_po(po, abort_invalid=True))
    draft.replace(target)
