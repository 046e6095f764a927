from collections import Counter
from collections.abc import Iterable

# Shorter words are too often one letter away from another real word.
SHORTEST = 5
LONGEST = 20


def near_forms(word: str) -> list[str]:
    """The word and what is left without each letter. Words one typo apart share a form."""
    return [word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))]


class Speller:
    """Reads an unknown English word as the commonest known word that is one typo away."""

    def __init__(self, words: Iterable[str]) -> None:
        counts = Counter(words)
        self.known = set(counts)
        self.meant = {
            form: word
            for word, count in reversed(counts.most_common())
            if len(word) >= SHORTEST and count > 2
            for form in near_forms(word)
        }

    def correct(self, word: str) -> str:
        if word in self.known or not SHORTEST - 1 <= len(word) <= LONGEST:
            return word
        return next((self.meant[form] for form in near_forms(word) if form in self.meant), word)
