"""Whether a buyer who speaks of cancelling or returning is asking for it now.

The classifier weighs words and not their order, so to it "I was told to cancel but I'll keep it"
is a cancellation. These rules read what comes before and after the last such word.
"""

import re
from dataclasses import replace

from conversations.intents import Guess, Topic, classify
from conversations.understanding.details import REASONS
from conversations.understanding.figures import asked_amount
from conversations.understanding.parts import asks_for_a_part
from conversations.understanding.terms import read_terms
from policies.text import normalise

REMEDIES = (Topic.REFUND, Topic.REFUND_QUOTE, Topic.CANCEL_ORDER)
# Only the end of a long message is read, which bounds the patterns' backtracking.
END_LENGTH = 240
EN_ACT = r"\b(?:cancel\w*|refund\w*|return\w*|sen(?:d|ding|t) (?:[\w#-]+ ){1,3}?back|send back)"
ACT = re.compile(rf"{EN_ACT}|取消|退")
MONEY = re.compile(r"refund|money|退款|退钱")
CLAUSE_END = re.compile(r"(?<=[,;!?。\n吗])|(?<=\.\s)")

# Somebody else's wish, or the buyer's own former one.
REPORTED = re.compile(
    r"\b(?:(?:told|tells|telling|wants|wanted|asked|advised) me to|i should|suggest\w*"
    r"|was (?:going|about|planning) to|(?:wanted|meant) to|thought (?:about|of)|almost|nearly)\b"
    r"|[让叫劝要]我|建议|本来|原本|差点"
)
CONTRAST = re.compile(r"\b(?:but|though|however)\b|但|不过|可是|还是|后来")
OBSTACLE = re.compile(
    r"can't|cannot|couldn't|unable|\blet me\b|\bhow\b|\berror\b|不了|不会|不到|怎么"
)
EN_LEAD = (
    r"(?:(?:i|we|i'm|i'll|i've|i'd|we'll|will|would|have|am|actually|now|no|wait|just|really|think"
    r"|want|like|rather|prefer|decided|going|to|please|so) )*"
)
ZH_LEAD = r"(?:我|现在|后来|最后|还是|仍然|想了想|决定|打算|自己|[想又就先那]|算了)*"
# The last clause of a message. `kept` has to be what the message was about.
SECOND_THOUGHT = re.compile(
    rf"(?:[,.;!。]|\b(?:but|though|however)\b|但是?|不过|可是) ?(?:{EN_LEAD}"
    r"(?:(?:keep|keeping|still want|still need) (?:it|them|this|that|(?:the |my )?(?P<kept>\S+?))"
    r"|(?P<refused>won't|(?:don't want|not going|decided not) to|rather not|forget it|never ?mind))"
    r"(?: (?:after all|now|anyway|instead|please|thanks))*"
    rf"|{ZH_LEAD}(?:留[着下]用?|(?:还是?|仍然)想?要|(?P<dropped>不(?:想|用|打算)?(?:退[货款]?|取消)))"
    r"[它的了吧啊]*)[ .!。]*$"
)
DENIED = re.compile(
    r"\b(?:never|didn't|did not|haven't) (?:ask|asked|say|said|tell|told|mean|meant)"
    r"(?: (?:you|for|to|a|any))* $|(?:没有?|不是)(?:说|要|想|打算|让你?们?|叫你?们?)+$"
)
THREAT = re.compile(
    rf"\b(?:if\b.*(?:n't|\bnot|\bno)(?! too)|unless|or|otherwise)\b.*"
    rf"\b(?:i'll|i will|i'm going to|i'm gonna)(?: have to| just| want a)? {EN_ACT}"
    r"|(?:再不|[天周日内]还[不没]).{1,12}就(?:要|只能|申请)?(?:取消|退)"
)
ALREADY_CANCELLED = re.compile(
    r"^(?:(?:why )?did you cancel|(?:why )?(?:has|have|was|is)\b.*\bcancell?ed)\b"
    r"|被取消|(?:已经?|是不是|有没有)取消了|取消(?:成功)?了[吗没么]"
)
MAY_I = re.compile(
    rf"(?:\b(?:can i|could i|may i|am i|is it possible)\b.*{EN_ACT}|returnable|refundable).*\?$"
    r"|(?:能|可以)退[货款掉]?(?:[吗么嘛]|不[?。]?$|\?)|(?:能不能|可不可以|能否)退"
)
IF_SO = re.compile(
    r"(?:if (?:so|yes|i can|it is|it can|possible|that's possible)\b"
    r"|(?:如果|要是)?(?:可以|能|行)退?(?:的话|就))"
)
GO_AHEAD = re.compile(r"\b(?:go ahead|do it|do so|please|proceed|start)\b|申请|办|提交|退")


def as_meant(text: str, guess: Guess) -> Guess:
    """The classifier's guess, or what the buyer means if the wording shows it to be wrong."""
    said = normalise(text).strip()[-END_LENGTH:]
    if not ACT.search(said):
        return _unsure(guess) if guess.topic == Topic.REFUND and _denies_a_fault(text) else guess
    topics = {each.topic for each in (guess, guess.also) if each}
    topic = _after_asking_leave(said, guess) if topics <= {*REMEDIES, Topic.POLICY} else None
    if not guess.sure or not topics.isdisjoint(REMEDIES):
        topic = _not_asked_for(said, alone=not guess.also) or topic
    if topic:
        return Guess(topic.intent, topic, sure=True)
    return _unsure(guess) if guess.topic in REMEDIES and has_misgivings(text) else guess


def has_misgivings(text: str) -> bool:
    """True of "I nearly returned it but…", unless what follows is what stood in the way."""
    said = normalise(text)[-END_LENGTH:]
    acts = list(ACT.finditer(said))
    if not acts or not REPORTED.search(said, 0, acts[-1].start()):
        return False
    rest = said[acts[-1].end() :]
    return bool(CONTRAST.search(rest)) and not OBSTACLE.search(rest)


def _unsure(guess: Guess) -> Guess:
    return replace(guess, sure=False, also=None)


def _denies_a_fault(text: str) -> bool:
    terms = read_terms(text)
    return terms.has("quality") and not any(map(terms.affirms, (*REASONS, "refund", "exchange")))


def _not_asked_for(said: str, *, alone: bool) -> Topic | None:
    if _is_taken_back(said):
        return Topic.NEVER_MIND
    if not alone:
        return None
    acts = list(ACT.finditer(said))
    if all(DENIED.search(said, 0, act.start()) for act in acts):
        return Topic.NEVER_MIND
    only_wonders = len(acts) == 1 and ALREADY_CANCELLED.search(said)
    return Topic.ORDER_STATUS if only_wonders or THREAT.search(said) else None


def _is_taken_back(said: str) -> bool:
    thought = SECOND_THOUGHT.search(said)
    before = said[: thought.start()].rstrip(" ,") if thought else ""
    if not thought or not (acts := list(ACT.finditer(before))):
        return False
    reported = bool(REPORTED.search(before))
    if kept := thought["kept"]:
        names_nothing_else = reported and acts[-1].end() == len(before)
        if kept not in (*before.split(), "order") and not names_nothing_else:
            return False
    if thought["refused"] or thought["dropped"]:
        return True
    # Goods can be kept and still be refunded, above all in part.
    terms = read_terms(before)
    wants_money = MONEY.search(before) or asked_amount(terms) or asks_for_a_part(terms)
    return reported or not wants_money


def _after_asking_leave(said: str, guess: Guess) -> Topic | None:
    """Asking leave to return goods is no cancellation. With a go-ahead, it is a request."""
    clauses = [clause for clause in CLAUSE_END.split(said) if clause.strip(" ?")]
    place = next((place for place, each in enumerate(clauses) if MAY_I.search(each)), None)
    if place is None or "cancel" in said or "取消" in said:
        return None
    if _gives_the_go_ahead("".join(clauses[place + 1 :]).lstrip(", ")):
        return Topic.REFUND
    return Topic.REFUND_QUOTE if guess.topic == Topic.CANCEL_ORDER else None


def _gives_the_go_ahead(rest: str) -> bool:
    terms = read_terms(rest)
    if not rest or terms.has("negation", "no", "how", "how_much", "when"):
        return False
    if condition := IF_SO.match(rest):
        rest = rest[condition.end() :]
    if MAY_I.search(rest) or rest.endswith(("?", "吗", "呢")):
        return False
    guess = classify(rest)
    agrees = condition and GO_AHEAD.search(rest)
    return bool(agrees) or (guess.topic == Topic.REFUND and bool(ACT.search(rest)))
