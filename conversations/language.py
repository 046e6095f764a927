import re

from policies.text import HAN_CHARACTER
from tools.models import Shop

WORD = re.compile(r"(?<![\w@.#-])[A-Za-z]{2,}(?![\w@-])")


def language_of(text: str, *, so_far: str) -> str | None:
    """None if the text does not show it. A lone "ok" does not turn a conversation English."""
    han, words = len(HAN_CHARACTER.findall(text)), len(WORD.findall(text))
    # Either language may quote a product's name in the other.
    if han and (han >= words or words < 3):
        return "zh"
    return "en" if words >= (2 if so_far else 1) else None


def shop_language(shop: Shop) -> str:
    return "zh" if shop.currency == "CNY" else "en"
