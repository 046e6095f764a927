import hashlib
import re
from typing import get_args

from policies.text import HAN, fold_for_search, normalise
from tools.masking.spans import Kind

# A run takes in whole order numbers, amounts, links and email addresses, so they can be dropped.
# So is what masking left of them, or a filed "[address]" would teach the word "address".
TOKEN = re.compile(
    rf"[{HAN}]|https?://[!-~]+|\d[\d.,]{{0,12}}(?<=\d) ?(?:元|块钱?|dollars?|rupees|yuan)"
    rf"|\[(?:{'|'.join(get_args(Kind))})\]"
    r"|[\w+-]+(?:@[\w.-]+|(?:[.,]\d+)+)?|[,.;!?。、\n]",
    re.ASCII,
)
PAUSES = frozenset(",.;!?。、\n")
WORD = re.compile(rf"[{HAN}]|[a-z-]+")


def split_clauses(text: str) -> list[list[str]]:
    """Each clause's English words and Chinese characters, without numbers and references."""
    clauses: list[list[str]] = [[]]
    for token in TOKEN.findall(fold_for_search(text)):
        if token in PAUSES:
            clauses.append([])
        elif WORD.fullmatch(token):
            clauses[-1].extend(filter(None, token.split("-")))
    return [clause for clause in clauses if clause]


def split_words(text: str) -> list[str]:
    return [word for clause in split_clauses(text) for word in clause]


def fingerprint(text: str) -> str:
    """The same for messages that differ only in numbers, punctuation, case or script."""
    wording = " ".join(split_words(text)) or normalise(text).strip()
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()
