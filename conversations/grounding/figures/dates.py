"""Dates and periods: those in the results, and those that follow from them and today's date."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations

from conversations.grounding.context import DELIVERED, Context, repeats_buyer
from conversations.grounding.facts import Subject, date_keys, keys_in
from conversations.grounding.figures.owners import belongs_to_another
from conversations.grounding.figures.reading import Figure, Key
from conversations.grounding.figures.vocabulary import DAY, RELATIVE_DAYS, WEEKDAYS
from conversations.grounding.violations import Violation
from conversations.grounding.wording import any_of, cue

# A date beside one of these words must be the date of that event, where the order has one.
_EVENTS = {
    "delivered_at": DELIVERED,
    "placed_at": cue("placed, ordered, purchased, bought, order date, 下单, 购买"),
    "status_since": cue("refunded, refund was paid, 退款成功, 已退款, 打款"),
    # Any tracking event.
    "at": cue("shipped, dispatched, picked up, collected, 发货, 发出, 寄出, 揽收"),
}
_ARRIVAL = cue(
    "arrive, arrives, arriving, arrival, deliver, delivery, be delivered, be there, be with you",
    "get it, get there, reach, receive it, have it, ship, ships, be shipped, go out, expect",
    "expected",
    "be credited, be paid, be refunded, clear, land, show up, appear, in your account, due, eta",
    "call you, contact you, email you, get back, be in touch, reply, respond, 联系您, 回复您",
    "送达, 送到, 到达, 到货, 能到, 就到, 可到, 会到, 到账, 派送, 预计, 收到, 发货, 发出",
)
_FUTURE = cue(
    "will, 'll, should, expect, expected, estimated, due, 预计, 将, 会, 能, 可以, 大概, 应该"
)
_DEADLINE = cue(
    "until, till, through, deadline, last day, window, period, expire, expires, expired, return",
    "returns, returned, 截止, 期限, 到期, 过期, 最后, 最晚, 最迟, 退货, 退换, 申请, 无理由",
    "有效期, 售后",
)
_ELAPSED = cue(
    "ago, since, it's been, it has been, have passed, has passed, past, late, overdue, earlier",
    "old, been in, was delivered, 天前, 小时前, 周前, 月前, 已经, 已过, 过去, 过了, 至今, 距, 超",
    "已有, 已签收, 到今天, 到现在",
)
_AHEAD = re.compile(
    f"{_FUTURE.pattern}|{_DEADLINE.pattern}|{_ARRIVAL.pattern}|"
    + any_of("within, in, take, takes, allow, have, left, more, 内, 需要, 还, 再, 后")
)
_NAMES_A_LIMIT = re.compile(r" (?:return |refund )?(?:window|period|policy)|的?(?:退货期|无理由)")
_ROUGHLY = cue("over, about, around, more than, 多, 约, 左右")
_BETWEEN_EVENTS = cue("took, later, days after, day after, 用了, 历时, 用时, 耗时")
_IN_ALL = cue("in total, in all, altogether, overall, 总共, 一共, 合计, 加起来, 算起")
_AT_BEST = cue("at least, as little as, as few as, as soon as, 最快, 最少, 至少")
_REMAINING = cue("left, remaining, remain, more, still have, another, to go, 还剩, 还有, 剩余")
_DAY_WORD = re.compile(
    any_of(RELATIVE_DAYS, WEEKDAYS, "next week, this weekend, by the weekend, 下周, 这周末")
)
_OFFER = cue("if, can, could, may, like to, want to, 如果, 若, 可以申请, 如")
_COUNTS_DAYS = re.compile(r"第 ?\d+ ?天|\bday \d|\d ?(?:days|天)")
# "Your 3 March order was delivered" dates the order, and "arrived at" is a stop on the way.
_OTHER_EVENT = re.compile(
    r"arrived (?:at|in)|requested|(?:order|purchase) (?:from|of)|(?:\d|th|day's) (?:order|purchase)"
    r"|[日号天](?:的|那|买的|拍的|下的)"
)
_ENDS = cue("deadline, last day, expire, expires, expired, ends, closes, 截止, 到期, 最后")
_EVENT_VERB = re.compile("|".join(p.pattern for p in (*_EVENTS.values(), _ARRIVAL, _ENDS)))


def date_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    def among(days: list[date]) -> bool:
        return any(key in figure.readings for day in days for key in date_keys(day))

    clause = context.sentence.clause(figure.start)
    if len(context.figures_in_clause(figure.start, "date")) == 1 and (
        days := _event_dates(clause, subjects)
    ):
        return among(days)
    facts = context.facts
    for key in figure.readings:
        if any(s.knows(key) for s in subjects) or key in facts.in_passages or key in context.told:
            # What has already happened is no forecast.
            return not (_is_forecast(clause) and among(_past_events(context, subjects)))
    if among([context.evidence.today]) and not _EVENT_VERB.search(clause):
        return True
    return context.sentence.has(_DEADLINE) and among(deadlines(context, subjects))


def period_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    key, sentence, facts = figure.readings[0], context.sentence, context.facts
    if any(subject.knows(key) for subject in subjects):
        return True
    if belongs_to_another(context, figure, []):
        return False
    if key in facts.in_passages or key in context.told:
        return True
    _, low, high, working = key
    if low == high and _AT_BEST.search(sentence.before(figure.start)):
        return any(known[:2] == ("period", low) for known in facts.in_passages)
    if key in _combined_periods(context):
        return True
    if low != high or working or _NAMES_A_LIMIT.match(sentence.text, figure.end):
        return False
    today, clause = context.evidence.today, sentence.clause(figure.start)
    days = [day for subject in subjects for days in subject.dates.values() for day in days]
    gaps = {(day - today).days for day in days if day > today}
    if _ELAPSED.search(clause) or not _AHEAD.search(clause):
        since = _event_dates(clause, subjects) or days + deadlines(context, subjects)
        gaps |= {(today - day).days for day in since}
    if _BETWEEN_EVENTS.search(clause):
        gaps |= {(later - day).days for day in days[:20] for later in days[:20]}
    if _REMAINING.search(clause) or (sentence.has(_DEADLINE) and not _ARRIVAL.search(clause)):
        left = {(day - today).days for day in deadlines(context, subjects)}
        # Some count today among the days that are left, and some do not.
        gaps |= left | {gap + 1 for gap in left if _REMAINING.search(clause)}
    # "Two weeks ago" and "over a month" are true of a few days more.
    is_round = not low % (7 * DAY) or not low % (30 * DAY)
    slack = low // 2 if is_round and (_ELAPSED.search(clause) or _ROUGHLY.search(clause)) else 0
    return any(low <= gap * DAY <= low + slack for gap in gaps)


def _combined_periods(context: Context) -> Iterator[Key]:
    """The range that a passage's periods cover, and two of them end to end."""
    for text in context.facts.passages.values():
        spans = sorted({key[1:3] for key in keys_in(text) if key[0] == "period"})[:12]
        combined = [(spans[0][0], spans[-1][1])] if len(spans) > 2 else []
        if context.sentence.has(_IN_ALL):
            combined += [(a[0] + b[0], a[1] + b[1]) for a, b in combinations(spans, 2)]
        yield from (("period", *span, working) for span in combined for working in (True, False))


def check_day_words(context: Context) -> Iterator[Violation]:
    """Words such as "tomorrow" and "Friday" are dates when something is to happen on them."""
    sentence = context.sentence
    for word in _DAY_WORD.finditer(sentence.text):
        clause = sentence.clause(word.start())
        if not _EVENT_VERB.search(clause) or _OFFER.search(clause) or _COUNTS_DAYS.search(clause):
            continue
        if repeats_buyer(sentence, word.start()) or _AS_OF.search(sentence.before(word.start())):
            continue
        if not _day_word_is_backed(context, word, clause):
            yield Violation("date", word[0])


_AS_OF = re.compile(r"(?:as of|help you with|help with|for you|截至|截止到?) ?\Z")


def _day_word_is_backed(context: Context, word: re.Match[str], clause: str) -> bool:
    today, facts = context.evidence.today, context.facts
    subjects = facts.subjects(context.orders_at(word.start()))
    days = _event_dates(clause, subjects)
    if not days:
        if word[0] in context.wording and word[0] != "today":
            return True
        days = [day for subject in subjects for days in subject.dates.values() for day in days]
        if _is_forecast(clause):
            days = [day for day in days if day > today]
            days += [today] if any(map(is_out_for_delivery, subjects)) else []
        nearby = (today + timedelta(days=n) for n in range(-7, 8))
        days += [day for day in nearby if _is_written(context, subjects, date_keys(day)[1])]
        days += deadlines(context, subjects) if context.sentence.has(_DEADLINE) else []
    if word[0] in WEEKDAYS:
        return any(day.weekday() == WEEKDAYS[word[0]] for day in days)
    if word[0] in RELATIVE_DAYS:
        return today + timedelta(days=RELATIVE_DAYS[word[0]]) in days
    return not _is_forecast(clause) or any(day > today for day in days)


def _is_written(context: Context, subjects: list[Subject], key: Key) -> bool:
    return any(key in subject.written for subject in subjects) or (
        not context.facts.orders and key in context.told
    )


_OUT_FOR_DELIVERY = cue("out for delivery, with the courier, 派送, 派件, 配送中, 投递")


def is_out_for_delivery(subject: Subject) -> bool:
    return bool(_OUT_FOR_DELIVERY.search(subject.wording))


def _is_forecast(clause: str) -> bool:
    return bool(_FUTURE.search(clause) and _ARRIVAL.search(clause) and not _DEADLINE.search(clause))


def _past_events(context: Context, subjects: list[Subject]) -> list[date]:
    days = (
        day for subject in subjects for field in _EVENTS for day in subject.dates.get(field, [])
    )
    today = context.evidence.today
    return [day for day in days if day < today or not any(map(is_out_for_delivery, subjects))]


def _event_dates(clause: str, subjects: list[Subject]) -> list[date]:
    """The dates of the one event that a clause speaks of. None, if it speaks of several."""
    fields = [field for field, words in _EVENTS.items() if words.search(clause)]
    if len(fields) != 1 or _DEADLINE.search(clause) or _FUTURE.search(clause):
        return []
    if _OTHER_EVENT.search(clause):
        return []
    return [day for subject in subjects for day in subject.dates.get(fields[0], [])]


def deadlines(context: Context, subjects: list[Subject]) -> list[date]:
    """The deadlines given, and delivery dates plus each period that is known."""
    keys = context.facts.in_passages.union(*(subject.keys for subject in subjects), context.told)
    spans = {int(key[2] // DAY) for key in keys if key[0] == "period" and not key[3]}
    starts = {day for subject in subjects for day in subject.dates.get("delivered_at", [])}
    starts |= set() if context.facts.orders else context.told_deliveries
    given = [day for subject in subjects for day in subject.dates.get("deadline", [])]
    return given + [day + timedelta(days=n) for day in starts for n in spans if 0 < n < 4000]
