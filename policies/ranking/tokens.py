import re
import threading
import unicodedata

import Stemmer
from opencc import OpenCC

HAN = re.compile(r"[㐀-鿿]")
# A Chinese character, a word, or a mark that keeps its neighbours from forming a pair.
TOKEN = re.compile(r"[㐀-鿿]|\d+|[^\W\d_㐀-鿿]+|[.,;:!?。、\n]")
TO_SIMPLIFIED = OpenCC("t2s")

Phrase = tuple[str, ...]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english")


_per_thread = _PerThread()


def fold_for_search(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    if not HAN.search(text):
        return text
    return TO_SIMPLIFIED.convert(text.replace("\0", " ").encode(errors="replace").decode())


def tokenize(text: str) -> Phrase:
    """Simplified Chinese characters and English stems, in order."""
    return tuple(_per_thread.stemmer.stemWords(TOKEN.findall(fold_for_search(text))))


def main_language(text: str) -> str:
    # One Chinese character says about as much as four letters.
    sample = text[:80]
    return "zh" if len(HAN.findall(sample)) * 5 > len(sample) else "en"
