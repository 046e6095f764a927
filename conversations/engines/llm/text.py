"""The model's text on its way to the grounding check."""

import re
import string
from functools import lru_cache

from conversations.engines.llm.failures import Cause, ModelFailure
from conversations.placeholders import Placeholders

MAX_REPLY_LENGTH = 8000
THINKING_STARTS, THINKING_ENDS = "<think>", "</think>"
PLACEHOLDER_CHARACTERS = string.ascii_letters + "<_\\&;"
# A reply recites the prompt if it shares this many letters in a row with it.
RECITED_LENGTH = 64
RECITAL_STRIDE = 8
NOT_A_LETTER = re.compile(r"[\W_]+")

SENTENCE = re.compile(r"[^.!?。！？\n]+[?？]?")
ASKS = re.compile(r"[?？]|\b(?:please|let me know|tell me|i need)\b|请|麻烦|告诉我", re.IGNORECASE)
OPTIONAL = re.compile(
    r"^\W*if\b|\b(?:else|other)\b|如果|如需|如有|若|其他|其它|别的", re.IGNORECASE
)
DETAILS = re.compile(
    r"\b(?:which|why|reason|how many|what(?:['’]s| is| went) wrong|what happened|describe"
    r"|(?:order|tracking) (?:number|id)|address)\b"
    r"|单号|订单编号|哪[一个件笔单款些]|原因|为什么|几件|地址|什么问题|描述",
    re.IGNORECASE,
)


class Recital(Exception):
    """The model is reciting its prompt."""


class ReplyText:
    """Drops a leading <think> block and restores placeholders, however the stream splits them."""

    def __init__(self, prompt: str, hidden: Placeholders) -> None:
        self.text = ""
        self._prompt = _prompt_letters(prompt)
        self._hidden = hidden
        self._held = ""
        self._thinking = False
        self._letters = ""

    def feed(self, delta: str) -> str:
        self._held += delta
        if not self.text and not self._past_thinking():
            return ""
        return self._release(len(self._held.rstrip(PLACEHOLDER_CHARACTERS)))

    def close(self) -> str:
        return "" if self._thinking else self._release(len(self._held))

    def _past_thinking(self) -> bool:
        self._held = self._held.lstrip()
        if self._thinking or self._held.startswith(THINKING_STARTS):
            _thought, ended, rest = self._held.partition(THINKING_ENDS)
            self._thinking = not ended
            self._held = rest.lstrip() if ended else self._held[-len(THINKING_ENDS) :]
        return not self._thinking

    def _release(self, length: int) -> str:
        if len(self.text) + len(self._held) > MAX_REPLY_LENGTH:
            raise ModelFailure(Cause.CUT_OFF, f"Longer than {MAX_REPLY_LENGTH} characters.")
        piece, self._held = self._held[:length], self._held[length:]
        self._letters += _letters(piece)
        while len(self._letters) >= RECITED_LENGTH:
            if self._letters[:RECITED_LENGTH] in self._prompt:
                raise Recital
            self._letters = self._letters[RECITAL_STRIDE:]
        piece = self._hidden.restore(piece)
        self.text += piece
        return piece


def asks_for_details(reply: str, *, lacks_order: bool) -> bool:
    """Whether the reply waits for something that is missing. "Anything else?" does not."""
    return bool(ASKS.search(reply)) and any(
        ASKS.search(sentence)
        and not OPTIONAL.search(sentence)
        and (lacks_order or DETAILS.search(sentence))
        for sentence in SENTENCE.findall(reply)
    )


def _letters(text: str) -> str:
    return NOT_A_LETTER.sub("", text).lower()


_prompt_letters = lru_cache(maxsize=8)(_letters)
