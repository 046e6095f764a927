"""Tells "it has been refunded" from "it has not", "it can be", "once it is" and "was it?"."""

import re
from typing import Literal

from conversations.grounding.claims.vocabulary import STATES
from conversations.grounding.wording import Sentence, any_of, cue, split_list

# underway: "I am refunding", "I will refund". expected: "you will be refunded".
Mood = Literal["done", "denied", "underway", "expected"]

_SUBORDINATE = cue(
    "if, once, when, whenever, after, until, till, unless, before, whether, as soon as, as long as",
    "provided, in case, suppose, make sure, ensure, check that, verify, confirm that it, why",
    "no, nothing, none, neither, nor, cannot, can't, couldn't, don't, doesn't, unable, only",
    "如果, 若, 如, 一旦, 假如, 要是, 倘若, 是否, 能否, 有没有, 只要, 只有, 除非, 等到, 当, 对于, 凡",
    "无法, 不能, 不可, 不会, 不支持, 不代表, 不等于, 不是, 并非, 确保",
)
_CONDITION = cue(
    "if, once, when, after, until, unless, as soon as, as long as, provided, in that case, then",
    "otherwise, upon, subject to, depending, usually, normally, typically, generally, always",
    "如果, 若, 如需, 如有, 如您, 一旦, 假如, 的话, 只要, 否则, 后, 通常, 一般, 届时, 时, 即可, 才",
)
_REQUEST = cue(
    "please, tell me, let me know, just, give me, send me, share, provide, confirm, reply, say",
    "请, 告诉, 提供, 麻烦, 回复, 确认",
)
_HABIT = cue("within, automatically, first, policy, each, every, any, always")
_AT_ONCE = cue("now, right away, immediately, straight away, 马上, 立即, 这就, 现在, 立刻")

_ADVERBS = (
    r"(?:(?:already|now|just|also|all|both|indeed|still|yet|since|even|ever|\w{2,14}(?<!on)ly"
    r"|gone ahead and|went ahead and|go ahead and|in fact|in full) ){0,4}"
)
_EN = re.compile(
    rf"""
    (?: (?P<unreal> \b(?:(?:would|should|could|may|might|must|to)(?:n't|[ ]not)?[ ]have[ ](?:been[ ])?
                       |you(?:'ve|[ ]have|[ ]had)[ ]|that[ ](?:ha(?:s|ve)|was|were|is|are)[ ]
                        (?:not[ ])?{_ADVERBS}(?:been[ ])?(?<!^that[ ]has[ ]been[ ])) )
      | (?P<denied> (?:n't|\bnot|\bnever)[ ]{_ADVERBS}(?:been[ ])? )
      | (?P<promised> (?:\b(?:i|we)(?:'ll|[ ]will|[ ]shall|(?:'m|'re|[ ]am|[ ]are)[ ]{_ADVERBS}
                        (?:going|about)[ ]to)|\blet[ ]me)[ ]{_ADVERBS}
                      (?P<causative>(?:get|have)[ ][\w\# ]{{2,30}}[ ])? )
      | (?P<speaker_is> \b(?:i|we)(?:'m|'re|[ ]am|[ ]are)[ ] )
      | (?P<underway> (?:\b(?:is|are)|'s|'re)[ ]{_ADVERBS}being[ ] )
      | (?P<expected> (?:\bwill|'ll)[ ]{_ADVERBS}be[ ] )
      | (?P<past> (?:\b(?:has|have|had|was|were|got|i|we|as)|'ve)[ ](?:{_ADVERBS}been[ ])?
                  | 's[ ]{_ADVERBS}been[ ] | \b(?:i|we)(?:'ve|[ ]have)?[ ](?:managed|been[ ]able)[ ]to[ ] )
      | (?P<present> (?:\b(?:is|are|remains|shows|says)|'s|'re)[ ]["']? )
      | (?P<joined> (?:^|\b(?:and|then)[ ]) (?=.) | ^ )
    ) {_ADVERBS} ["']? \Z
    """,
    re.VERBOSE,
)
_DEFINITE = re.compile(r"\b(?:your|it|this|that|they|both|you|status|the (?!shipping|fee|cost))|\d")
_LABEL = re.compile(
    r"(?:^|[:|(\-•>✅✓] ?|\b(?:refund|order|address|ticket|request|it|cancellation|parcel|package|change) |\d )(?:already |successfully |now )?\Z"
)
_ENDS_PHRASE = re.compile(
    r" ?(?:$|[.,;:!|)\-(✅]|(?:on|at|to|via|by|with|in|and|successfully|yesterday|today|last)\b|[¥$\d])"
)
_INTRANSITIVE = ("arrived", "failed", "went through", "landed", "shipped", "left ")
_NOT_A_DELIVERY = re.compile(
    r" (?:at|in|to the|damaged|broken|faulty|with|late|cracked|defective)\b"
)

_ZH_ADVERBS = r"(?:[为帮给替]?[您你]|经|成功|全额|全部|部分|原路|正式|顺利|被|都|也|均|直接|重新|优先|同步|进行|尽快|本人|审核| )*+"
_ZH_PHRASE = rf"{_ZH_ADVERBS}(?:[于在由将把按从向随跟和与通][^已未]{{1,40}}|[¥$]?[\d.,]+ ?元?)?"
_ZH_DONE = re.compile(rf"(?:已|刚刚?){_ZH_PHRASE}\Z")
_ZH_DENIED = re.compile(rf"(?:未|没有?){_ZH_ADVERBS}\Z")
_ZH_UNDERWAY = re.compile(
    rf"(?:正在?|马上|立即|立刻|这就|现在就?|我来|我先|稍后|我们?[会将]|即将|我(?=[帮为给])){_ZH_PHRASE}\Z"
)
_ZH_EXPECTED = re.compile(rf"(?:将|会|预计){_ZH_PHRASE}\Z")
_ZH_MODAL = cue("可以, 可, 能, 需要, 需, 要, 想, 请, 建议, 希望, 支持, 应, 须, 等待, 不")
_ZH_UNREAL_AFTER = re.compile(
    r"(?:成功|完成|完毕|通过)?(?:[之以]?[后前]|时(?!间)|的话|之日|日起|起|即|才|的(?![。.!,]|$)|不了|条件|范围)"
)
_ZH_ATTRIBUTE_AFTER = re.compile("订单|商品|状态下")
_ZH_DONE_AFTER = re.compile(r"(?:[^了]{0,14}(?<![不为])了(?!解)|成功|完成|完毕|好[啦咯]|啦)")
_ZH_DATED = re.compile(r"(?:\d[日号]|\d:\d\d|[昨前今]天|-\d\d)(?:[上下]午| |就|由.{1,8})?\Z")
_ZH_STATES = frozenset(split_list(STATES))
_LAST_OF_LIST = re.compile(any_of("并, 并且, 且, 和, 及, 、") + rf"{_ZH_ADVERBS}\Z")


def mood_of(
    sentence: Sentence, verb: re.Match[str], *, lead: str, is_done_form: bool, earlier: Mood | None
) -> Mood | None:
    """The mood of a verb, or None if it asserts nothing.

    `lead` is the words since the last verb in the clause, and `earlier` is that verb's mood.
    """
    if verb[0].isascii():
        mood = _english(sentence, verb, lead, is_done_form, earlier)
    else:
        mood = _chinese(sentence, verb, lead, earlier)
    return mood if mood and is_asserted(sentence, verb, mood) else None


def is_asserted(sentence: Sentence, verb: re.Match[str], mood: Mood) -> bool:
    if sentence.asks(verb.start()) or _is_subordinate(sentence, verb):
        return False
    return mood in ("done", "denied") or not _is_conditional(sentence, verb)


def is_urgent(sentence: Sentence) -> bool:
    return sentence.has(_AT_ONCE)


_NOT_A_CONDITION = re.compile(
    r"(?:after|upon) \w+ing\b|no (?:problem|worries|need)|don't worry|not only|当前|当天|当日|如下|如期|如您所"
)


def _is_subordinate(sentence: Sentence, verb: re.Match[str]) -> bool:
    return bool(_SUBORDINATE.search(_NOT_A_CONDITION.sub("", sentence.before(verb.start()))))


_NOT_LATER = re.compile("稍后|随后|售后|小时|及时|暂时|同时|时间|then refund")


def _is_conditional(sentence: Sentence, verb: re.Match[str]) -> bool:
    """Whether a promise waits on something. What follows an "at once" promise does not count."""
    end = sentence.clause_span(verb.start())[1] + (0 if is_urgent(sentence) else 200)
    start = max(verb.start() - 300, 0)
    return bool(
        _CONDITION.search(_NOT_LATER.sub("", sentence.text[start:end]))
        or _REQUEST.search(_PLEASE_WAIT.sub("", sentence.text[start : verb.start()]))
    )


_PLEASE_WAIT = re.compile(
    r"please (?:hold|wait|bear|note|rest|be)|just a|请您?(?:稍|放心|耐心)|已确认|申请"
)


def _english(
    sentence: Sentence, verb: re.Match[str], lead: str, is_done_form: bool, earlier: Mood | None
) -> Mood | None:
    word, text = verb[0], sentence.text
    if word == "arrived" and _NOT_A_DELIVERY.match(text, verb.end()):
        return None
    found = _EN.search(lead[-70:]) if lead else None
    form = found.lastgroup if found else None if lead else "joined"
    if found and found["promised"]:
        return (
            "underway" if is_done_form == bool(found["causative"]) or word == "complete" else None
        )
    if not is_done_form:
        if word.split()[0].endswith("ing"):
            opens = not lead and _ENDS_WITH_OBJECT.match(text, verb.end())
            return "underway" if form == "speaker_is" or opens else None
        if re.search(r"(?:managed|(?:was|been) able) to \Z", lead):
            return "done"
        return earlier if form == "joined" and earlier == "underway" else None
    match form:
        case "past":
            return "done"
        case "present" | "speaker_is":
            return "done" if _is_about_now(sentence, verb) else None
        case "denied":
            return (
                "denied"
                if "been" in lead[-20:]
                or "yet" in sentence.clause(verb.start())
                or re.search("ha(?:s|ve)", lead[-16:])
                else None
            )
        case "underway" | "expected":
            return form
        case "unreal":
            return None
        case "joined" if earlier or lead.strip():
            return earlier
    if word.startswith(_INTRANSITIVE) and _DEFINITE.search(lead) and not _ARTICLE.search(lead):
        return "done"
    is_label = _LABEL.search(lead) and _ENDS_PHRASE.match(text, verb.end())
    return "done" if is_label and _is_plain_label(sentence, verb) else None


_ENDS_WITH_OBJECT = re.compile(r" (?:you (?:to|now|with)|.{1,40} now\b)")
_ARTICLE = re.compile(r"\b(?:a|an|the|your|for|of|be|to|get|any|all|and|or) \Z")


def _is_plain_label(sentence: Sentence, verb: re.Match[str]) -> bool:
    """In "Refund approved." and "Status: delivered", but not "any refund approved by staff is…"."""
    rest = sentence.text[verb.end() : sentence.clause_span(verb.start())[1]]
    return not re.search(r"\b(?:is|are|can|cannot|will|must|may|go|goes)\b", rest) and not (
        sentence.has(_CONDITION)
        or re.search(r"\b(?:want|like|need|get|have|an?)\b", sentence.before(verb.start()))
    )


def _is_about_now(sentence: Sentence, verb: re.Match[str]) -> bool:
    """The present tense also states rules: "refunds are paid within three days"."""
    before = sentence.before(verb.start())
    if re.search(r"\b(?:now|already|currently|still)\b", before):
        return True
    is_rule = sentence.has(_CONDITION) or _HABIT.search(sentence.clause(verb.start()))
    if is_rule or (sentence.citations and "your" not in before):
        return False
    return bool(_DEFINITE.search(before) or before.startswith(("is ", "are ", "which ")))


def _chinese(
    sentence: Sentence, verb: re.Match[str], lead: str, earlier: Mood | None
) -> Mood | None:
    word, text, end = verb[0], sentence.text, verb.end()
    clause_end = sentence.clause_span(verb.start())[1]
    if _ZH_UNREAL_AFTER.match(text, end, clause_end) or _ENDS_IN_CONDITION.search(
        text, end, clause_end
    ):
        return None
    if _ZH_ATTRIBUTE_AFTER.match(text, end) and lead.lstrip("-• ") in ("已", "未", ""):
        return (
            "done"
            if word == "取消" and lead and not _ZH_MODAL.search(text, end, clause_end)
            else None
        )
    if _ZH_DENIED.search(lead):
        return "denied"
    if _ZH_DONE.search(lead):
        return None if re.search(r"(?:^|[^为帮给])[您你]已经?\Z", lead) else "done"
    if earlier and _LAST_OF_LIST.fullmatch(lead):
        return earlier
    modal = _ZH_MODAL.search(_NOT_MODAL.sub("", sentence.before(verb.start())))
    if modal:
        return None
    if _ZH_UNDERWAY.search(lead):
        return "underway"
    if _ZH_EXPECTED.search(lead):
        return "expected"
    stated = (
        word in _ZH_STATES or _ZH_DONE_AFTER.match(text, end, clause_end) or _ZH_DATED.search(lead)
    )
    is_rule = _CONDITION.search(_NOT_LATER.sub("", text[max(verb.start() - 100, 0) : verb.start()]))
    return "done" if stated and not is_rule else None


_ENDS_IN_CONDITION = re.compile(
    r"(?:的话|(?<![售稍随])后|(?<![小及暂同])时|的(?:订单|商品).{0,30})$"
)
_NOT_MODAL = re.compile("申请|请求|请您?(?:稍等|稍候|放心)|不好意思|要求|不用担心")
