"""The one spelling in which search and the agent read what people write."""

import re
import unicodedata

from opencc import OpenCC

# The Chinese characters, for use inside a pattern's brackets.
HAN = "\u3400-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
HAN_RUN = re.compile(f"[{HAN}]+")
TO_SIMPLIFIED = OpenCC("t2s")


def normalise(text: str) -> str:
    """Fold case, and full-width and traditional characters."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return HAN_RUN.sub(lambda run: TO_SIMPLIFIED.convert(run[0]), folded)


def fold_for_search(text: str) -> str:
    return normalise(text).replace("'", "")
