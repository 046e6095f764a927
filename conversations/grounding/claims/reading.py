"""Finds the claims that a sentence makes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conversations.grounding.claims.chinese import chinese_mood, is_chinese_verb
from conversations.grounding.claims.english import english_mood
from conversations.grounding.claims.mood import Mood, Use, is_asserted, is_conditional
from conversations.grounding.claims.vocabulary import ANY_VERB, HARMLESS, STAFF_WILL, TOPICS, VERBS
from conversations.grounding.wording import REACH, Sentence, any_of, by_phrase, cue, split_list

_DONE = {phrase: verb for verb in VERBS for phrase in split_list(verb.done)}
_VERB_OF = {phrase: verb for verb in VERBS for phrase in split_list(verb.doing)} | _DONE
_VERB = re.compile(any_of(_VERB_OF))
_TOPIC_OF = by_phrase(TOPICS)
_TOPIC = re.compile(any_of(_TOPIC_OF))
# Topics that are named in passing, and are not what a later "it" stands for.
_PASSING = {"you", "money", "sum", "staff", "carrier", "back"}
_NO_SUBJECT = re.compile(
    rf"\W*(?:{any_of('it, this, that, which, they, has, have, was, is, status, i, we, everything')}"
    r"|[已目现并正状当预我帮为给这马]|$)"
)
# A price in brackets describes the goods, and does not make money the topic.
_ASIDE = re.compile(r"\([^()]{0,40}\d[^()]{0,40}\)")
_CARRIER_ACTS = re.compile(rf"\W*(?:the )?{any_of(TOPICS['carrier'])}(?!.*been)")
_STAFF = cue(TOPICS["staff"])
_STAFF_WILL = re.compile(
    rf"(?:[a-z' ]{{0,30}}?(?: will|'ll| is| are) (?:\w+ly |soon |now |going to )?"
    rf"|[^,;\x00-\x7f]{{0,8}}?(?:会|将|稍后|马上|正在|已)[^,;]{{0,14}}?){any_of(STAFF_WILL)}"
)
_STAFF_TO_COME = re.compile(r"(?:会|将|稍后|随后)(?:安排|有|由).{0,4}\Z")
_TO_NEW_ADDRESS = re.compile(
    r"(?:(?:will|'ll) (?:now )?(?:be \w+|go|ship)|heading) to (?:the|your) new address"
    r"|(?<!不)[会将](?:直接)?(?:[寄送发][往到至]|按照?)(?:您的)?新地址"
)
_SOMETHING_DONE = re.compile(
    r"(?:'ve|have(?<=[ie] have)|ha(?:s|ve) been|'s been) (?:(?:just|now|also|already|\w+ly) )?"
    rf"(?!{any_of(HARMLESS)})(?P<verb>[a-z-]{{2,16}}ed|let|put|set|made|brought|gotten)\b"
    rf"|(?:已经?+[为帮给替][您你]|(?:退款|退货|地址|工单)(?:流程|申请)?已经?+(?![为帮给替过超无不]))"
    rf"(?!{any_of(HARMLESS)})"
)


class Claim(NamedTuple):
    name: str
    mood: Mood
    position: int


class ClaimReader:
    """Remembers what came before, for "Your refund is 54.00. It has been approved."."""

    def __init__(self, earlier: str = "") -> None:
        self._earlier = earlier[-REACH:]

    def read(self, sentence: Sentence) -> Iterator[Claim]:
        known = list(_moods(sentence))
        claims = [Claim(self._name(use), mood, use.start) for use, mood in known]
        claims += _by_any_verb(sentence, {sentence.clause_span(use.start)[0] for use, _ in known})
        claims += _by_staff(sentence)
        claims += _by_destination(sentence)
        for claim in claims:
            if claim.name and is_asserted(sentence, claim.position, claim.mood):
                yield claim
        if _TOPIC.search(sentence.text):
            self._earlier = sentence.text[-REACH:]

    def _name(self, use: Use) -> str:
        claims, before = _VERB_OF[use.word].claims, use.before
        topics = _topics(_ASIDE.sub("", f"{before} {use.after}"))
        if _CARRIER_ACTS.match(before):
            topics.discard("carrier")
        if topics <= {"money", "sum", "you", "back"} and _NO_SUBJECT.match(before):
            leading = use.sentence.text[max(use.start - REACH, 0) : use.start]
            topics |= _topics(leading) - _PASSING or _topics(self._earlier) - _PASSING
        return next((claims[topic] for topic in claims if topic in topics), claims.get("", ""))


def _moods(sentence: Sentence) -> Iterator[tuple[Use, Mood]]:
    text = sentence.text
    last_mood: Mood | None = None
    last_end = 0
    for verb in _VERB.finditer(text):
        word, is_english = verb[0], verb[0].isascii()
        if not is_english and not is_chinese_verb(text, *verb.span()):
            continue
        start = sentence.clause_span(verb.start())[0]
        lead = text[max(start, last_end) : verb.start()]
        earlier = last_mood if last_end > start else None
        use = Use(sentence, word, *verb.span(), word in _DONE, lead, earlier)
        # A word with no mood, as "refund" in "your refund is paid", only leads up to the next.
        if mood := english_mood(use) if is_english else chinese_mood(use):
            last_mood, last_end = mood, verb.end()
            yield use, mood


def _by_any_verb(sentence: Sentence, read_clauses: set[int]) -> Iterator[Claim]:
    """No list holds every verb, so "I have looped in a colleague" is read by its topic alone."""
    for done in _SOMETHING_DONE.finditer(sentence.text):
        position = done.end() - 1
        is_buyers = sentence.text.endswith("you", 0, done.start())
        if sentence.clause_span(position)[0] not in read_clauses and not is_buyers:
            topics = _topics(sentence.clause(position))
            yield Claim(next((ANY_VERB[t] for t in ANY_VERB if t in topics), ""), "done", position)


def _by_staff(sentence: Sentence) -> Iterator[Claim]:
    """A promise that staff will answer, unless it is the policy's."""
    text = sentence.text
    for staff in () if sentence.citations else _STAFF.finditer(text):
        to_come = _STAFF_TO_COME.search(text, max(staff.start() - 8, 0), staff.start())
        if to_come or _STAFF_WILL.match(text, staff.end()):
            yield Claim("passed_on", "expected", staff.start())


def _by_destination(sentence: Sentence) -> Iterator[Claim]:
    """A parcel goes to the new address only if the address has been changed."""
    for words in _TO_NEW_ADDRESS.finditer(sentence.text):
        if not is_conditional(sentence, words.start()):
            yield Claim("address_changed", "done", words.start())


def _topics(words: str) -> set[str]:
    return {_TOPIC_OF[phrase] for phrase in _TOPIC.findall(words)}
