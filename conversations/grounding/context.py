"""What is known while one reply is being read, sentence by sentence."""

import re
from bisect import bisect_left
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain

from conversations.grounding.evidence import Evidence
from conversations.grounding.facts import Facts, Subject, implied_keys, keys_in
from conversations.grounding.figures.reading import Figure, Key, read_figures
from conversations.grounding.sentences import split_sentences
from conversations.grounding.wording import Sentence, cue, plain, stems

ATTRIBUTION = cue(
    "you said, you say, you mentioned, you mention, you wrote, you gave, you provided, you quoted",
    "you entered, you typed, you sent, you told, you asked, you requested, you stated, you meant",
    "you mean, you reported, you report, you expected, you were expecting, you were told",
    "you've said, you've mentioned, you've asked, you've requested, you've given, you've provided",
    "you're asking, you are asking, you're referring, you are referring, you believe, you think",
    "you'd like, you would like, you want, you wanted, you need, you recall, you're saying",
    "your message, your request for, according to you, sounds like, i understand, i hear",
    "to hear, 得知, 听到",
    "您说, 你说, 您提到, 你提到, 您提供, 你提供, 您所说, 您反馈, 您反映, 您描述, 您输入, 您给的",
    "您发的, 您问, 您想, 您希望, 您要求, 您期望, 您表示, 您认为, 您记得, 您提出, 您刚才, 理解您",
    "了解到您",
)
DENIAL = cue(
    "not, no, cannot, can't, couldn't, don't, doesn't, didn't, isn't, wasn't, won't, unable",
    "rather than, instead of, more than the, exceeds, higher than, differs, different from",
    "if, whether, unless, 不是, 而非, 并非, 没有, 没找到, 未找到, 未能, 未查, 找不到, 查不到, 无法",
    "不能, 不可能, 不支持, 不符, 不一致, 不存在, 超过了, 超出, 高于, 如果, 若, 是否",
)
DELIVERED = cue("delivered, signed for, arrived, 签收, 送达, 妥投")
_RAISES = cue(
    "as for, regarding, even if, was promised, were promised, 关于, 至于, 即使, 即便, 所谓"
)
_AS_PAID = re.compile(r"(?:you paid|支付的?|实付|付了) ?\Z")
_OTHER_ORDERS = cue(
    "other, another, both, all, together, combined, than, earlier order, previous order, rest",
    "另, 其他, 其余, 别的, 合计, 一共, 总共, 加起来, 比, 之前, 两笔, 两单, 两个",
)
_CALLED_AN_ORDER = ("order", "orders", "order number", "订单", "订单号")
_ENDS = " -.。!"
_RECENT_MESSAGES = 30


class Context:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.sentence = Sentence("")
        self.figures: list[Figure] = []
        # Earlier in this reply: the sentence before, and the orders last named.
        self.previous = self.sentence
        self._earlier_orders: list[Key] = []
        self._orders: list[Figure] = []
        self.worked_out: dict[tuple[Subject, ...], set[Decimal]] = {}

    def advance(self, sentence: Sentence) -> None:
        if self._orders:
            named = list(dict.fromkeys(figure.readings[0] for figure in self._orders))
            self._earlier_orders = named if len(named) == 1 else []
        self.previous, self.sentence = self.sentence, sentence
        self.figures = list(read_figures(sentence.text))
        self._orders = [figure for figure in self.figures if self._names_order(figure)]

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.evidence)

    @cached_property
    def asked(self) -> frozenset[Key]:
        """Every figure that the buyer wrote."""
        return frozenset().union(*map(_any_keys_in, self.evidence.asked[-_RECENT_MESSAGES:]))

    @cached_property
    def told_sentences(self) -> list[Sentence]:
        replies = self.evidence.told[-_RECENT_MESSAGES:]
        return [sentence for reply in replies for sentence in _sentences_in(reply)]

    @cached_property
    def told(self) -> frozenset[Key]:
        """The figures of earlier replies, less those that only repeated the buyer."""
        keys: set[Key] = set()
        for sentence in self.told_sentences:
            for figure in read_figures(sentence.text):
                echoed = repeats_buyer(sentence, figure.start)
                if figure.kind != "other" and not (echoed and figure.readings[0] in self.asked):
                    keys.update(key for read in figure.readings for key in implied_keys(read))
        return frozenset(keys)

    @cached_property
    def told_deliveries(self) -> set[date]:
        """The recent days that an earlier reply gave as the day of a delivery."""
        told = (keys_in(s.raw) for s in self.told_sentences if s.has(DELIVERED))
        keys = frozenset().union(*told)
        days = (self.evidence.today - timedelta(days=n) for n in range(90 if keys else 0))
        return {day for day in days if ("date", None, day.month, day.day) in keys}

    @cached_property
    def wording(self) -> str:
        """All the trusted text there is, in lower case."""
        subjects = (subject.wording for subject in self.facts.subjects())
        passages = chain.from_iterable(self.facts.passages.items())
        return "\n".join([*subjects, *passages, *self.evidence.told]).lower()

    @cached_property
    def asked_wording(self) -> str:
        return "\n".join(self.evidence.asked[-_RECENT_MESSAGES:]).lower()

    def quotes_policy(self) -> bool:
        """Whether the sentence is, word for word, a sentence of a passage."""
        return self.sentence.text.strip(_ENDS) in self._policy_sentences

    @cached_property
    def _policy_sentences(self) -> set[str]:
        passages = self.facts.passages.values()
        return {sentence.text.strip(_ENDS) for text in passages for sentence in _sentences_in(text)}

    def only_order(self) -> Key | None:
        """The one order that was looked up, which a sentence that names none is about."""
        if len(self.facts.orders) != 1 or self.sentence.has(_OTHER_ORDERS):
            return None
        return next(iter(self.facts.orders))

    def figures_in_clause(self, position: int, kind: str) -> list[Figure]:
        nearby = _between(self.figures, *self.sentence.clause_span(position))
        return [figure for figure in nearby if figure.kind == kind]

    def orders_at(self, position: int, *, carried: bool = True) -> list[Key]:
        """The orders that the words at a position are about. None, if that is not clear."""
        if not self._orders and not carried:
            return []
        start, end = self.sentence.clause_span(position)
        named = _between(self._orders, start, end)
        if carried and not named and (by_goods := self._orders_of_goods(start, end)):
            return by_goods if len(by_goods) == 1 else []
        if named and named[0].start > position and not self.sentence.text.isascii():
            # Chinese names the order first, so "95元)和A1001(" is still about the one before.
            named = _between(self._orders, max(start - 300, 0), start)[-1:] or named
        if not named and self.sentence.has(_OTHER_ORDERS):
            return []
        named = named or _between(self._orders, max(start - 300, 0), start)[-1:]
        if named:
            return [figure.readings[0] for figure in named]
        return self._earlier_orders if carried and not self._orders else []

    def _orders_of_goods(self, start: int, end: int) -> list[Key]:
        """Among several orders, those whose goods are named, as in "your headphones"."""
        if len(self.facts.orders) < 2:
            return []
        said = stems(self.sentence.text[start:end])
        return [order for order, subject in self.facts.orders.items() if subject.goods & said]

    def _names_order(self, figure: Figure) -> bool:
        if figure.kind != "code":
            return False
        before = self.sentence.text[max(figure.start - 16, 0) : figure.start].rstrip(" :#")
        return before.endswith(_CALLED_AN_ORDER) or figure.readings[0] in self.facts.orders


def repeats_buyer(sentence: Sentence, position: int) -> bool:
    """Whether a figure is quoted, asked about or denied here, and not asserted."""
    clause, before = sentence.clause(position), sentence.before(position)
    if sentence.asks(position) or ATTRIBUTION.search(clause) or _RAISES.search(before):
        return True
    return bool(DENIAL.search(before if _AS_PAID.search(before) else clause))


def _between(figures: list[Figure], start: int, end: int) -> list[Figure]:
    first, last = (bisect_left(figures, at, key=lambda figure: figure.start) for at in (start, end))
    return figures[first:last]


def _any_keys_in(message: str) -> set[Key]:
    readings = (reading for figure in read_figures(plain(message)) for reading in figure.readings)
    return {key for reading in readings for key in implied_keys(reading)}


@lru_cache(maxsize=256)
def _sentences_in(text: str) -> list[Sentence]:
    return [Sentence(raw) for raw in split_sentences(text) if raw.strip()]
