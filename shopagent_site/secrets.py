"""Secrets that are generated on first use and kept in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_secret(data_dir: Path, name: str) -> str:
    path = data_dir / "secrets" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # Linking fails if the name is taken, so processes that start together agree.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def replace_secret(data_dir: Path, name: str, secret: str) -> None:
    """Another database may depend on the secret that is there, so it is kept as `NAME.old`."""
    path = data_dir / "secrets" / name
    if stored_secret(data_dir, name) != secret:
        path.replace(path.with_suffix(".old"))
        path.touch(mode=0o600)
        path.write_text(secret)
