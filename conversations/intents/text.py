import re
import unicodedata

from opencc import OpenCC

TO_SIMPLIFIED = OpenCC("t2s")
HAN = "\u3400-\u9fff"
HAN_RUN = re.compile(f"[{HAN}]+")
TOKEN = re.compile(f"[{HAN}]|[a-z0-9]+")


def normalise(text: str) -> str:
    """Fold case, and full-width and traditional characters."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return HAN_RUN.sub(lambda run: TO_SIMPLIFIED.convert(run[0]), folded)


def tokens(normalised: str) -> list[str]:
    """Words and Chinese characters, without anything that holds a digit."""
    return [token for token in TOKEN.findall(normalised.replace("'", "")) if token.isalpha()]
