"""Cuts text into sentences, the same way whether it arrives whole or in pieces."""

import re

_ABBREVIATIONS = (
    *("jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec"),
    *("no", "approx", "e.g", "i.e", "a.m", "p.m", "mr", "mrs", "ms", "st", "vs"),
)
# A full stop ends a sentence only before a space, which keeps "1,299.00" and "a.md#2" whole.
_END = re.compile(
    r"[。！？\n]|[!?](?=[\s一-鿿])|\.(?=\s)"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS),
    re.IGNORECASE,
)
_LOOK_BEHIND = max(map(len, _ABBREVIATIONS)) + 3


class Splitter:
    def __init__(self) -> None:
        self._pending: list[str] = []
        self._recent = ""

    def feed(self, delta: str) -> list[str]:
        """The sentences that this piece completes. Joined, all sentences give the text back."""
        window = self._recent + delta
        seen = position = len(self._recent)
        sentences = []
        # The last character seen may turn out to be an end, now that the next one is known.
        for end in _END.finditer(window, seen - 1 if self._pending else seen):
            self._pending.append(window[position : end.end()])
            sentences.append(self.close())
            position = end.end()
        if position < len(window):
            self._pending.append(window[position:])
        self._recent = window[-_LOOK_BEHIND:]
        return sentences

    def close(self) -> str:
        rest = "".join(self._pending)
        self._pending.clear()
        return rest


def split_sentences(text: str) -> list[str]:
    splitter = Splitter()
    return [*splitter.feed(text), splitter.close()]
