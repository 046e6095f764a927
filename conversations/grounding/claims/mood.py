"""Tells "it has been refunded" from "it has not", "it can be", "once it is" and "was it?"."""

import re
from typing import Literal, NamedTuple

from conversations.grounding.wording import Sentence, cue

# underway: "I am refunding", "I will refund". expected: "you will be refunded".
Mood = Literal["done", "denied", "underway", "expected"]


class Use(NamedTuple):
    """A verb where it stands in a sentence."""

    sentence: Sentence
    word: str
    start: int
    end: int
    # "refunded", as against "refund" and "refunding".
    is_participle: bool
    # The words since the clause began or since its last verb, and that verb's mood.
    lead: str
    earlier: Mood | None

    @property
    def before(self) -> str:
        return self.sentence.before(self.start)

    @property
    def after(self) -> str:
        return self.sentence.text[self.end : self.sentence.clause_span(self.start)[1]]


AT_ONCE = cue("now, right away, immediately, straight away, 马上, 立即, 这就, 现在, 立刻")

# Before a verb in its own clause, these stop it from asserting anything.
_SUBORDINATE = cue(
    "if, once, when, whenever, after, until, till, unless, before, whether, as soon as, as long as",
    "provided, in case, suppose, make sure, ensure, check that, verify, why, only, hope, should it",
    "no, nothing, none, neither, nor, cannot, can't, couldn't, don't, doesn't, unable, not able",
    "sometimes, often, occasionally, usually, possible, perhaps, maybe, not sure, not that",
    "never, next step, wish, can ask",
    "waiting for, waiting on, to confirm, to see, to check, assuming, in the event",
    "如果, 若, 如, 一旦, 假如, 要是, 倘若, 是否, 能否, 有没有, 只要, 只有, 除非, 等到, 当, 对于",
    "凡, 仅限, 下一步, 接下来的",
    "无法, 不能, 不可, 不会, 不支持, 不代表, 不等于, 不是, 并非, 确保, 没办法, 没法, 可能, 有时",
    "没有查到, 未查到, 没有看到, 未显示, 没有显示, 没有任何",
)
# Anywhere near a promise or a verb in the present tense, these make it a rule or an offer.
_CONDITION = cue(
    "if, once, when, after, until, unless, as soon as, as long as, provided, in that case, then",
    "should you, assuming, in the event, with your, in which case",
    "otherwise, upon, subject to, depending, usually, normally, typically, generally, always",
    "如果, 若, 如需, 如有, 如您, 如遇, 一旦, 假如, 的话, 只要, 否则, 后, 通常, 一般, 届时, 时",
    "即可, 才",
)
_REQUEST = cue(
    "please, tell me, let me know, just, give me, send me, share, provide, confirm, reply, say",
    "i can, i could, 请, 告诉, 提供, 麻烦, 回复, 确认, 可以",
)
# Phrases that only contain one of the words above.
_LOOK_ALIKES = cue(
    "after checking, after reviewing, after looking, no problem, no worries, no need, don't worry",
    "not only, please hold, please wait, please bear, please note, please rest, just a moment",
    "当前, 当天, 当日, 如下, 如期, 如您所, 稍后, 随后, 售后, 小时, 及时, 暂时, 同时, 时间, 申请",
    "请稍, 请您稍, 请放心, 请您放心, 请耐心, 请您耐心, 已确认",
)
_EITHER = re.compile("[^,]或[已正尚未]")
# These govern everything up to the next comma: "once it is back and your refund has been paid".
_ONCE = re.compile(
    r"\b(?:if|once|as soon as) |(?<![一-鿿])[要需得]?(?:等(?![待等])|待(?![发付审确处寄支]))"
)
_NEAR = 200


def is_asserted(sentence: Sentence, position: int, mood: Mood) -> bool:
    if sentence.asks(position) or _has(_SUBORDINATE, sentence.before(position)):
        return False
    leading = sentence.text[max(position - _NEAR, 0) : position]
    since_comma = leading.rpartition(", ")[2].rpartition(";")[2].lstrip()
    if _ONCE.match(since_comma) and not _LOOK_ALIKES.match(since_comma):
        return False
    if _EITHER.search(sentence.text, max(position - 8, 0), position + 8):
        return False
    if mood in ("done", "denied"):
        return True
    return not is_conditional(sentence, position) and not _has(_REQUEST, leading)


def is_conditional(sentence: Sentence, position: int) -> bool:
    """Whether a verb waits on something. With "at once", what follows its clause does not count."""
    end = sentence.clause_span(position)[1]
    if sentence.text.isascii() and not sentence.has(AT_ONCE):
        end += _NEAR  # only English puts a condition last
    near = sentence.text[max(position - _NEAR, 0) : end]
    return _has(_CONDITION, near) or bool(_ONCE.search(near))


def _has(words: re.Pattern[str], text: str) -> bool:
    return bool(words.search(text) and words.search(_LOOK_ALIKES.sub(" ", text)))
