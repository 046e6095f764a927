"""Dates and periods: those in the results, and those that follow from them and today's date."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from conversations.grounding.context import Context, repeats_buyer
from conversations.grounding.facts import Subject, date_keys, keys_in
from conversations.grounding.figures.reading import Figure, Key
from conversations.grounding.figures.vocabulary import DAY, RELATIVE_DAYS, WEEKDAYS
from conversations.grounding.violations import Violation
from conversations.grounding.wording import any_of, cue

# A date beside one of these words must be the date of that event, where the order has one.
_EVENTS = {
    "delivered_at": cue("delivered, signed for, arrived, 签收, 送达, 妥投"),
    "placed_at": cue("placed, ordered, purchased, bought, order date, 下单, 购买"),
    # Any tracking event.
    "at": cue("shipped, dispatched, picked up, collected, 发货, 发出, 寄出, 揽收"),
}
_ARRIVAL = cue(
    "arrive, arrives, arriving, arrival, deliver, delivery, be delivered, be there, be with you",
    "get it, get there, reach, receive it, have it, ship, ships, be shipped, go out, expect",
    "expected",
    "be credited, be paid, be refunded, land, show up, appear, in your account, due, eta",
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
    "已有, 已签收",
)
_BETWEEN_EVENTS = cue("took, later, days after, day after, 用了, 历时, 用时, 耗时")
_AT_BEST = cue("at least, as little as, as few as, as soon as, 最快, 最少, 至少")
_REMAINING = cue("left, remaining, remain, more, still have, another, to go, 还剩, 还有, 剩余")
_REFUND = cue("refund, refunds, refunded, money, funds, 退款, 到账, 退回, 款项")
_PAYOUT = cue("take, takes, processed, completed, credited, issued, paid, arrive, 到账, 退回")
_SHIPPING = cue(
    "ship, ships, shipped, shipping, dispatch, dispatched, arrive, arrives, deliver",
    "delivery takes",
    "be delivered, are delivered, delivery time, transit, 发货, 发出, 送达, 送到, 配送, 到货, 能到",
)
_DAY_WORD = re.compile(
    any_of(RELATIVE_DAYS, WEEKDAYS, "next week, this weekend, by the weekend, 下周, 这周末")
)
_OFFER = cue("if, can, could, may, like to, want to, 如果, 若, 可以申请, 如")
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
    if (key in facts.in_passages and _policy_is_about_it(context, figure)) or key in context.told:
        return True
    _, low, high, working = key
    if low == high and _AT_BEST.search(sentence.before(figure.start)):
        return any(known[:2] == ("period", low) for known in facts.in_passages)
    if low != high or working:
        return False
    today, clause = context.evidence.today, sentence.clause(figure.start)
    days = [day for subject in subjects for days in subject.dates.values() for day in days]
    gaps = {(day - today).days for day in days if day > today}
    if _ELAPSED.search(clause):
        since = _event_dates(clause, subjects) or days + deadlines(context, subjects)
        gaps |= {(today - day).days for day in since}
    if _BETWEEN_EVENTS.search(clause):
        gaps |= {(later - day).days for day in days[:20] for later in days[:20]}
    if _REMAINING.search(clause) or (sentence.has(_DEADLINE) and not _ARRIVAL.search(clause)):
        left = {(day - today).days for day in deadlines(context, subjects)}
        # Some count today among the days that are left, and some do not.
        gaps |= left | {gap + 1 for gap in left if _REMAINING.search(clause)}
    # "Two weeks ago" and "over a month" are true of a few days more.
    slack = 0 if (low % (7 * DAY) and low % (30 * DAY)) or not _ELAPSED.search(clause) else low // 2
    return any(low <= gap * DAY <= low + slack for gap in gaps)


def _policy_is_about_it(context: Context, figure: Figure) -> bool:
    """The seven days for a return say nothing of how long a refund or a parcel takes."""
    clause = context.sentence.clause(figure.start)
    if context.sentence.has(_DEADLINE) or _ELAPSED.search(clause):
        return True
    key = figure.readings[0]
    sources = [text.lower() for text in context.facts.passages.values() if key in keys_in(text)]
    if _REFUND.search(clause):
        return not _PAYOUT.search(clause) or any(map(_REFUND.search, sources))
    return not _SHIPPING.search(clause) or any(map(_SHIPPING.search, sources))


def check_day_words(context: Context) -> Iterator[Violation]:
    """Words such as "tomorrow" and "Friday" are dates when something is to happen on them."""
    sentence = context.sentence
    for word in _DAY_WORD.finditer(sentence.text):
        clause = sentence.clause(word.start())
        if not _EVENT_VERB.search(clause) or _OFFER.search(clause):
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
    if "arrived at" in clause or "arrived in" in clause:
        return []
    return [day for subject in subjects for day in subject.dates.get(fields[0], [])]


def deadlines(context: Context, subjects: list[Subject]) -> list[date]:
    """The deadlines given, and delivery dates plus each period that is known."""
    keys = context.facts.in_passages.union(*(subject.keys for subject in subjects), context.told)
    spans = {int(key[2] // DAY) for key in keys if key[0] == "period" and not key[3]}
    starts = {day for subject in subjects for day in subject.dates.get("delivered_at", [])}
    given = [day for subject in subjects for day in subject.dates.get("deadline", [])]
    return given + [day + timedelta(days=n) for day in starts for n in spans if 0 < n < 4000]


def cites_wrong_passage(context: Context) -> bool:
    """Whether the sentence takes its periods from one passage and gives the credit to another."""
    facts, sentence = context.facts, context.sentence
    cited = [facts.passages[id] for id in sentence.citations if id in facts.passages]
    periods = [figure.readings[0] for figure in context.figures if figure.kind == "period"]
    periods = [key for key in periods if key in facts.in_passages]
    return bool(cited and periods) and not any(
        key in keys_in(text) for key in periods for text in cited
    )
