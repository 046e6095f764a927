"""The mood of an English verb, from the auxiliaries before it."""

import re

from conversations.grounding.claims.mood import Mood, Use, is_conditional
from conversations.grounding.wording import any_of, cue

_ADVERB = any_of(
    "already, now, just, also, all, both, indeed, still, yet, since, even, ever, in fact, in full",
    "gone ahead and, went ahead and, go ahead and, going ahead and, soon, currently, successfully",
    "fully, officially, actually, definitely, finally, recently, previously, personally, safely",
    "immediately, automatically, promptly, quickly, partially, partly, unfortunately, gladly",
)
_ADVERBS = re.compile(rf"{_ADVERB} |[\"“](?=\w|\Z)|(?<= )'")
_AUXILIARIES = re.compile(
    r"""
    (?: (?P<unreal> \b(?:would|should|could|may|might|must|to)(?:n't|[ ]not)?[ ]have(?:[ ]been)?
          | \byou(?:'ve|[ ]have|[ ]had)
          | \w[ ]that[ ](?:has|have|was|were|is|are)(?:n't|[ ]not)?(?:[ ]been)? )
      | (?P<denied> (?:\b(?:has|have|had|was|were)|'ve)(?:n't|[ ]not|[ ]never)(?:[ ]been)?
          | \bnot[ ]been )
      | (?P<negative> n't | \bnot )
      | (?P<promise> (?: \b(?:i|we)(?:'ll|[ ]will|[ ]shall)
                       | \b(?:i|we)(?:'m|'re|[ ]am|[ ]are)[ ](?:going|about)[ ]to
                       | \blet[ ]me | \bwhile[ ]i )
          (?P<causative> [ ](?:get|have)[ ][\w\# ]{2,30} )? )
      | (?P<achieved> \b(?:i|we)(?:'ve|[ ]have|[ ]was|[ ]were)?
          [ ](?:managed|(?:been[ ])?able)[ ]to )
      | (?P<speaker_is> \b(?:i|we)(?:'m|'re|[ ]am|[ ]are|'ll[ ]be|[ ]will[ ]be) )
      | (?P<underway> (?:\b(?:is|are)|'s|'re)[ ]being )
      | (?P<expected> (?:\bwill|'ll|\bshould)[ ]be )
      | (?P<future> \bwill | 'll | \bshould )
      | (?P<past> (?:\b(?:has|have|had|was|were|got|i|we)|'ve)(?:[ ]been)? | 's[ ]been )
      | (?P<shown> \b(?:marked|shows?|showing|listed|recorded)(?:[ ]it)?[ ]as )
      | (?P<present> \b(?:is|are|remains|shows|says) | 's | 're )
      | (?P<joined> \b(?:and|then) )
    ) [ ] \Z
    """,
    re.VERBOSE,
)

_FIRST_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have)\b|'ve")
_UNREAL = re.compile(r"\b(?:not|be|will|can|would|that|you have|you've)\b|n't")
# Others who act, as in "the shop approved your refund".
_ACTOR = re.compile(
    any_of(
        "shop, store, seller, merchant, team, staff, colleague, warehouse, courier, carrier, they"
    )
    + r" \Z"
)
_OBJECT = re.compile(r" (?:your|the|it|you|this|a|an|order)\b| [¥$€£]")
_NEGATION = re.compile(r"n't|\b(?:not|never|will|be)\b")
_NOW = cue("now, already, currently, still")
_RULE = cue("within, automatically, first, policy, each, every, any, always, days, hours, weeks")
_DEFINITE = re.compile(
    r"\b(?:your|it|this|that|they|both|you|status|the(?! shipping| fee| cost))\b|\d"
    r"|^(?:is|are|which) "
)
_HOW = re.compile(r" (?:back )?(?:to|via|by|through|using|from) (?!you\b)")
_INTRANSITIVE = (
    "arrived",
    "failed",
    "went through",
    "landed",
    "shipped",
    "left ",
    "expired",
    "reached ",
    "cleared",
)
_NO_SUBJECT_BEFORE = re.compile(r"\b(?:a|an|the|your|for|of|be|to|get|any|all|and|or) \Z")
_NOT_A_DELIVERY = re.compile(r" (?:at|in|damaged|broken|faulty|with|late|cracked|defective)\b")
_HOME = cue("your, account, card")
_OBJECT_AND_NOW = re.compile(r" (?:you (?:to|now|with)|.{1,60} now\b)")

# Headline style, as in "Refund approved." and "Status: delivered".
_LABEL_BEFORE = re.compile(
    r"(?:^|[^\w\s'] ?|\d |\b(?:refund|order|address|ticket|request|cancellation|parcel|package"
    r"|change|item|amount|payment|money) )\Z"
)
_LABEL_AFTER = re.compile(
    r"(?![:|? ]{1,3}(?:no|not|pending)\b)"
    r" ?(?:$|[^a-z ]|(?:on|at|to|via|by|with|in|and|for|successfully|yesterday|today|last)\b)"
)
_NOT_A_LABEL = cue(
    "is, are, can, cannot, will, must, may, go, goes, want, like, need, get, have, a, an, any"
)


def english_mood(use: Use) -> Mood | None:
    if use.word == "arrived" and _NOT_A_DELIVERY.match(use.after) and not _HOME.search(use.after):
        return None
    lead = _ADVERBS.sub("", use.lead[-90:])
    found = _AUXILIARIES.search(lead)
    form = found.lastgroup if found else None
    if found and found["promise"]:
        # "I'll cancel it" and "I'll get it cancelled".
        fits = use.is_participle == bool(found["causative"]) or use.word == "complete"
        return "underway" if fits else None
    if use.is_participle and not (form == "speaker_is" and use.word.endswith("ing")):
        return _participle(use, form, lead)
    if use.word.split()[0].endswith("ing"):
        opens = not lead and _OBJECT_AND_NOW.match(use.after)
        return "underway" if form == "speaker_is" or opens else None
    if form == "joined" and use.earlier == "underway":
        return "underway"
    return "done" if form == "achieved" else "expected" if form == "future" else None


def _participle(use: Use, form: str | None, lead: str) -> Mood | None:
    match form:
        case "past":
            return "done"
        case "shown":
            return None if _NEGATION.search(lead) else "done"
        case "denied" | "underway" | "expected":
            return form
        case "negative":
            return "denied" if "yet" in use.before + use.after else None
        case "present" | "speaker_is":
            return "done" if _is_about_now(use) else None
        case "joined":
            return use.earlier or _shared_auxiliary(use, lead)
        case None:
            return "done" if _is_simple_past(use, lead) or _is_label(use, lead) else None
    return None


def _shared_auxiliary(use: Use, lead: str) -> Mood | None:
    """The mood of "signed for" in "it was left at the door and signed for"."""
    if _UNREAL.search(lead) or not (auxiliary := _FIRST_AUXILIARY.search(lead)):
        return None
    return "done" if auxiliary[0] not in ("is", "are") or _is_about_now(use) else None


def _is_about_now(use: Use) -> bool:
    """The present tense also states rules: "refunds are paid within three days"."""
    before = use.before
    if _NOW.search(before) or (use.word.startswith("on its way") and before.startswith("a ")):
        return True
    if is_conditional(use.sentence, use.start) or _RULE.search(before + " " + use.after):
        return False
    if use.sentence.citations or (before.startswith("the ") and _HOW.match(use.after)):
        return "your" in before
    return bool(_DEFINITE.search(before))


def _is_simple_past(use: Use, lead: str) -> bool:
    if _ACTOR.search(lead) and _OBJECT.match(use.after):
        return True
    return bool(
        use.word.startswith(_INTRANSITIVE)
        and _DEFINITE.search(lead)
        and not _NO_SUBJECT_BEFORE.search(lead)
    )


def _is_label(use: Use, lead: str) -> bool:
    return bool(
        _LABEL_BEFORE.search(lead)
        and _LABEL_AFTER.match(use.after)
        and not _NOT_A_LABEL.search(f"{use.before} {use.after}")
        and not is_conditional(use.sentence, use.start)
    )
