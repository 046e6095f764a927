"""Finds the claims that a sentence makes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conversations.grounding.claims.mood import Mood, is_asserted, mood_of
from conversations.grounding.claims.vocabulary import TOPICS, VERBS, Verb
from conversations.grounding.wording import Sentence, any_of, by_phrase, split_list

_DONE = {phrase: verb for verb in VERBS for phrase in split_list(verb.done)}
_DOING = {phrase: verb for verb in VERBS for phrase in split_list(verb.doing)}
_VERB = re.compile(any_of(_DONE, _DOING))
_TOPIC_OF = by_phrase(TOPICS)
_TOPIC = re.compile(any_of(_TOPIC_OF))

# These Chinese words are nouns as often as verbs: 退款 in 已提交退款申请.
_ZH_NOUNS = (
    "退款",
    "申请",
    "取消",
    "修改",
    "变更",
    "补发",
    "支付",
    "付款",
    "发货",
    "通知",
    "联系",
    "反馈",
)
_NOUN_BEFORE = re.compile(r"(?:[的将把笔该次]|退[款货]|售后)\Z")
_NOUN_AFTER = re.compile(
    r"(?:订单|地址)?的?(?:申请|请求)|金额|流程|政策|规则|方式|进度|状态|记录|原因|单|渠道|账户|地址[已是为:]|已|将|会|正在"
)
_NOT_VERBS = re.compile(r"支付宝|转运|转账|通过(?![了。.!, 啦]|审[核批]|$)")
_STAFF_WILL_ANSWER = re.compile(
    rf"{any_of(TOPICS['staff'])}(?:[a-z' ]{{0,30}}?(?: will|'ll| is going to) (?:\w+ly |soon )?"
    r"(?:be in touch|be with you|contact|reach out|get back|get in touch|call|follow up|reply"
    r"|respond|join|take over|assist)|[^,;]{0,8}?(?:会|将|稍后|马上)[^,;]{0,14}?(?:联系|回复|跟进|接入|回电))"
)
_NO_SUBJECT = re.compile(
    r"\W*(?:(?:it|this|that|which|they|has|have|was|is|and|status|i|we)\b|[已目现并正状当预我]|$)"
)


class Claim(NamedTuple):
    name: str
    mood: Mood
    position: int


class ClaimReader:
    """Remembers the last topic, for "Your refund is 54.00. It has been approved."."""

    def __init__(self) -> None:
        self._earlier = ""

    def read(self, sentence: Sentence) -> Iterator[Claim]:
        text = sentence.text
        verbs = [verb for verb in _VERB.finditer(text) if _is_verb(text, verb)]
        mood: Mood | None = None
        since = 0
        for verb in verbs:
            start, end = sentence.clause_span(verb.start())
            earlier = mood if since > start else None
            is_done_form = verb[0] in _DONE
            lead = text[max(start, since) : verb.start()]
            mood = mood_of(sentence, verb, lead=lead, is_done_form=is_done_form, earlier=earlier)
            if mood:
                meaning = _DONE[verb[0]] if is_done_form else _DOING[verb[0]]
                if name := self._name(meaning, text, verb, start, end):
                    yield Claim(name, mood, verb.start())
            # A word that turned out to claim nothing, as "refund" in "your refund is paid", is
            # part of what leads up to the next verb.
            if mood or (is_done_form and verb[0].isascii()):
                since = verb.end()
        if answer := _STAFF_WILL_ANSWER.search(text):
            yield from _staff_will_answer(sentence, answer)
        self._earlier = (self._earlier + " " + text)[-200:]

    def _name(self, verb: Verb, text: str, word: re.Match[str], start: int, end: int) -> str:
        before, after = text[start : word.start()], text[word.end() : end]
        topics = _topics(before) | _topics(after)
        if _NO_SUBJECT.match(before) and not topics - {"money", "you"}:
            topics |= _last_topic(f"{self._earlier} {text[max(start - 200, 0) : start]}")
        name = next((verb.claims[topic] for topic in verb.claims if topic in topics), None)
        return verb.claims.get("", "") if name is None else name


def _is_verb(text: str, verb: re.Match[str]) -> bool:
    if verb[0].isascii():
        return True
    if verb[0] in _ZH_NOUNS:
        before = _NOUN_BEFORE.search(text, max(verb.start() - 2, 0), verb.start())
        return (
            not before
            and not _NOUN_AFTER.match(text, verb.end())
            and not _NOT_VERBS.match(text, verb.start())
        )
    return not _NOT_VERBS.match(text, verb.start())


def _topics(words: str) -> set[str]:
    return {_TOPIC_OF[phrase] for phrase in _TOPIC.findall(words)}


def _last_topic(words: str) -> set[str]:
    """An order is named in passing ("the refund for order A1"), so other topics come first."""
    last_sentence = re.split(r"[.。!?] ", words.strip())[-1]
    return _topics(last_sentence) - {"you", "money", "staff", "carrier"}


def _staff_will_answer(sentence: Sentence, words: re.Match[str]) -> Iterator[Claim]:
    if is_asserted(sentence, words, "expected") and not sentence.citations:
        yield Claim("passed_on", "expected", words.start())
