import re
import threading

import Stemmer

from policies.text import HAN, HAN_CHARACTER, fold_for_search

# A Chinese character, a word, or a mark that keeps its neighbours from forming a pair.
TOKEN = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+|[.,;:!?。、\n]")

Phrase = tuple[str, ...]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english")


_per_thread = _PerThread()


def tokenize(text: str) -> Phrase:
    """Simplified Chinese characters and English stems, in order."""
    return tuple(_per_thread.stemmer.stemWords(TOKEN.findall(fold_for_search(text))))


def main_language(text: str) -> str:
    # One Chinese character says about as much as four letters.
    sample = text[:80]
    return "zh" if len(HAN_CHARACTER.findall(sample)) * 5 > len(sample) else "en"
