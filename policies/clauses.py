"""Finds the passage that states a rule, to cite it and to check that the two agree."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from policies.models import PolicyVersion
from policies.passages import Passage
from policies.retrieval import Corpus, Hit, corpus_of
from policies.rules import Rules
from policies.text import fold_for_search

Topic = Literal["return_window", "quality_window", "excluded_goods"]

CANDIDATES = 30
QUESTIONS: dict[Topic, dict[str, str]] = {
    "return_window": {
        "zh": "收到商品几天内可以无理由退货",
        "en": "Return within how many days of delivery for any reason",
    },
    "quality_window": {
        "zh": "质量问题几天内可以退货",
        "en": "Return a faulty or damaged item within how many days",
    },
    "excluded_goods": {
        "zh": "哪些商品不能退，定制、生鲜",
        "en": "Which items cannot be returned: custom, perishable, final sale",
    },
}
RETURN = re.compile(r"退货|退换|可退|无理由|return|send (\w+ )?back|change (of|your) mind")
FAULT = re.compile(r"(?<![无非])质量|故障|瑕疵|破损|缺陷|fault|defect|damaged|quality|broken")
ANY_REASON = re.compile(r"无理由|不喜欢|any reason|no reason|a reason|change (of|your) mind")
PAYING_BACK = re.compile(r"退款|到账|refund")
EXCLUSION = re.compile(
    r"(不|无法)(适用|支持|接受|提供|予|可|能).{0,8}退|final sale|non-?returnable"
    r"|(not|cant|cannot) (be )?(return|take\w* back|(eligible|accept)\w* .{0,12}return)|excluded"
)
POSTAGE = r"(for )?(the )?(cost of )?(return )?(postage|shipping)"
PAYS_POSTAGE = {
    "shop": re.compile(
        r"free returns?|returns? (postage |shipping )?(is|are) free"
        rf"|we (will )?(pay|cover) {POSTAGE}"
        r"|免费退货|[运邮]费.{0,3}(商家|卖家|我们|本店)承担|(商家|卖家|我们|本店)承担.{0,4}[运邮]费"
    ),
    "buyer": re.compile(
        rf"(you|buyer|customer)s? (will )?(pays?|covers?|(are|is) responsible) {POSTAGE}"
        r"|(postage|shipping)( costs?)? (is|are) paid by (you|the buyer|the customer)"
        r"|[运邮]费.{0,3}(买家|消费者|您)(自行)?承担|(买家|消费者|您)(自行)?承担.{0,4}[运邮]费"
    ),
}
DENIAL = re.compile(r"\b(no|not|dont|never)\b( \w+){0,2} ?$|不.{0,2}$")
SENTENCE_END = re.compile(r"[。;!?\n]|\. ")
# "Business days" and 工作日 time the shop's work, not the buyer's window, and do not match.
PERIOD = re.compile(
    r"(?<![\d月])(\d{1,4}|[一二两三四五六七八九十]{1,3}|\b(?:seven|ten|fourteen|fifteen|thirty))"
    r"\)?[ -]?(?:calendar |个?自然)?(?:days?\b|天|日)"
)
LONG_PERIOD = re.compile(
    r"(?<![\d第每])(\d{1,2}|[一二两三四五六]|\b(?:a|one|two|three|four|six))"
    r"\)?[ -]?(?:calendar )?(week|month|周(?!年)|个?星期|个月)"
)
DAYS_IN = {"week": 7, "周": 7, "星期": 7, "个星期": 7, "month": 30, "个月": 30}
NUMBERS = {
    **{"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "两": 2, "": 0},
    **{"seven": 7, "ten": 10, "fourteen": 14, "fifteen": 15, "thirty": 30},
    **{digit: value for value, digit in enumerate("一二三四五六七八九", start=1)},
}


@dataclass(frozen=True)
class Clause:
    topic: Topic
    language: str
    hit: Hit
    stated_days: list[int]
    rule_days: int | None
    # It has the return postage paid by the side that the rules spare.
    other_payer: bool

    @property
    def most_days(self) -> int:
        return max(self.stated_days, default=0)

    @property
    def other_days(self) -> bool:
        return self.rule_days is not None and self.rule_days not in self.stated_days

    @property
    def disagrees(self) -> bool:
        return self.other_days or self.other_payer


def find_clause(version: PolicyVersion, topic: Topic, language: str) -> Hit | None:
    """The passage to cite for a decision, in the buyer's language if the shop has written one.

    One that disagrees with the rules would explain nothing, so it is never cited.
    """
    found = _in_each_language(corpus_of(version), version.rules, topic)
    agreeing = [clause for clause in found if not clause.disagrees]
    best = min(agreeing, key=lambda clause: clause.language != language, default=None)
    return best.hit if best else None


def contradicting_passages(version: PolicyVersion, rules: Rules, topic: Topic) -> list[str]:
    """The ids of the version's clauses that a decision under `rules` would go against."""
    found = _in_each_language(corpus_of(version), rules, topic)
    return [clause.hit.id for clause in found if clause.disagrees]


def longest_promise(version: PolicyVersion, topic: Topic, language: str) -> Clause | None:
    """The clause that gives a window the most days. What goes back for any reason may if faulty."""
    found = [
        clause
        for each in dict.fromkeys([topic, "return_window"])
        for clause in _in_each_language(corpus_of(version), version.rules, each)
    ]
    return max(found, key=lambda each: (each.most_days, each.language == language), default=None)


def all_clauses(corpus: Corpus, rules: Rules) -> list[Clause]:
    return [
        clause
        for topic in get_args(Topic)
        for language in QUESTIONS[topic]
        if (clause := _find(corpus, rules, topic, language))
    ]


@lru_cache(maxsize=16)
def _in_each_language(corpus: Corpus, rules: Rules, topic: Topic) -> list[Clause]:
    found = (_find(corpus, rules, topic, language) for language in QUESTIONS[topic])
    return [clause for clause in found if clause]


def _find(corpus: Corpus, rules: Rules, topic: Topic, language: str) -> Clause | None:
    rule_days = {"return_window": rules.return_days, "quality_window": rules.quality_days}.get(
        topic
    )
    scores = corpus.ranker.scores(QUESTIONS[topic][language]) * (corpus.languages == language)
    clauses = []
    for row in map(int, np.argsort(-scores, kind="stable")[:CANDIDATES]):
        passage = corpus.passages[row]
        if not scores[row]:
            break
        days = [] if rule_days is None else _stated_days(passage, topic)
        if days or (rule_days is None and _excludes_goods(passage)):
            hit = corpus.hit(row, round(float(scores[row]), 3))
            payers = _postage_payers(passage) if topic == "return_window" else set()
            other_payer = bool(payers) and rules.postage_payer not in payers
            clauses.append(Clause(topic, language, hit, days, rule_days, other_payer))
    if rule_days is not None:
        clauses = [each for each in clauses if not _in_passing(each.hit.text)] or clauses
    # Among passages that fit about as well, the one that gives the rule's own figure is meant.
    close = [clause for clause in clauses if clause.hit.score >= 0.75 * clauses[0].hit.score]
    return min(close, key=lambda clause: clause.other_days, default=None)


def _excludes_goods(passage: Passage) -> bool:
    return bool(EXCLUSION.search(fold_for_search(passage.text_with_heading)))


def _postage_payers(passage: Passage) -> set[str]:
    """Who is said to pay for sending back a change of mind."""
    return {
        payer
        for sentence in SENTENCE_END.split(fold_for_search(passage.text))
        if not FAULT.search(sentence)
        for payer, pattern in PAYS_POSTAGE.items()
        if (said := pattern.search(sentence)) and not DENIAL.search(sentence[: said.start()])
    }


def _in_passing(text: str) -> bool:
    """True of a passage that excludes goods first, and only then mentions a window."""
    return bool(EXCLUSION.search(PERIOD.split(fold_for_search(text), maxsplit=1)[0]))


def _stated_days(passage: Passage, topic: Topic) -> list[int]:
    """The days given by the passage's first sentence about this window."""
    heading = fold_for_search(passage.heading)
    if EXCLUSION.search(heading):
        return []
    for sentence in [*SENTENCE_END.split(fold_for_search(passage.text)), heading]:
        if _is_about(topic, sentence, heading) and (days := _days_in(sentence)):
            # A sentence may go on to the other window, or to the time that a refund takes.
            parts = [part for part in sentence.split(",") if _is_about(topic, part, heading)]
            own = [part for part in parts if RETURN.search(part) or not PAYING_BACK.search(part)]
            return _days_in(",".join(own)) or days
    return []


def _is_about(topic: Topic, text: str, heading: str) -> bool:
    in_context = f"{heading} {text}"
    about_faults = bool(FAULT.search(in_context))
    if topic == "quality_window":
        return about_faults
    return bool(ANY_REASON.search(text) if about_faults else RETURN.search(in_context))


def _days_in(text: str) -> list[int]:
    days = set(map(_number, PERIOD.findall(text)))
    # Weeks and months mostly measure a warranty, so they count only beside a word for returning.
    if not days and RETURN.search(text):
        days = {_number(count) * DAYS_IN[unit] for count, unit in LONG_PERIOD.findall(text)}
    return sorted(days - {0})


def _number(text: str) -> int:
    if text.isdigit():
        return int(text)
    tens, ten, units = text.rpartition("十")
    return (NUMBERS.get(tens, 0) or 1) * 10 * len(ten) + NUMBERS.get(units, 0)
