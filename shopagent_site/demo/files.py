"""The demo shop, as written in the files under data/."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "data"
SUITE_NAME = "demo"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def policies() -> dict[str, str]:
    paths = sorted((FOLDER / "policies").glob("*.md"))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}
