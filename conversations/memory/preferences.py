"""Preferences that a buyer states. They come from a closed list, so none can carry an order."""

import re
from collections.abc import Iterator

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from policies.text import normalise


class Preference(TextChoices):
    """Those that share the word before the colon exclude one another."""

    EMAIL = "contact:email", _("Contact by e-mail")
    PHONE = "contact:phone", _("Contact by phone")
    TEXT = "contact:text_message", _("Contact by text message")
    EXCHANGE = "remedy:exchange", _("An exchange over a refund")
    REFUND = "remedy:refund", _("A refund over an exchange")
    LOCKER = "delivery:pickup_point", _("Delivery to a locker or pickup point")
    DOOR = "delivery:door", _("Delivery to the door")
    BRIEF = "replies:brief", _("Brief replies")
    DETAILED = "replies:detailed", _("Detailed replies")

    @property
    def subject(self) -> str:
        return self.value.partition(":")[0]


_REPLY = r"\b(?:answers?|repl(?:y|ies)|explanations?)\b"
WORDINGS = {
    Preference.EMAIL: r"\be-?mail me|\b(?:by|via|prefer) e-?mail|发邮件|邮[件箱](?:联系|通知)",
    Preference.PHONE: r"\b(?:call|phone|ring) me(?:$| instead| back)|\bby phone|\bphone calls?"
    r"|打电话|电话(?:联系|通知|沟通)",
    Preference.TEXT: r"\btext me|\b(?:by|via|prefer) (?:text|sms)|发短信|短信(?:联系|通知)",
    Preference.EXCHANGE: r"\b(?:exchange|replacement)|换货|换新",
    Preference.REFUND: r"\brefund|\bmoney back|退款|退钱",
    Preference.LOCKER: r"\b(?:locker|pick-?up point)|快递柜|驿站|自提",
    Preference.DOOR: r"\b(?:to|at) (?:my|the) door|送货上门|送上门|放门口",
    Preference.BRIEF: rf"\b(?:short|brief) {_REPLY}|{_REPLY} (?:short|brief)|简短|简洁",
    Preference.DETAILED: rf"\b(?:detailed|longer) {_REPLY}|(?:回答|回复|说得?)详细",
}
PATTERNS = {preference: re.compile(wording) for preference, wording in WORDINGS.items()}
# "Please refund it" asks for one refund. Only words like these make it a standing wish.
STANDING = re.compile(
    r"\b(?:prefer|rather|always|from now on|in (?:the )?future|next time)\b"
    r"|以后|今后|下次|每次|一律|更喜欢|更愿意|更希望|宁愿|宁可|倾向|习惯|优先|尽量"
)
# How to be reached or answered needs no more than a request.
POLITE = re.compile(r"\b(?:please|keep)\b|请(?!问)|麻烦")
SAID_ONCE = ("contact", "replies")
NEGATION = re.compile(r"\b(?:not|never|no|don'?t|stop)\b|n't\b|不|别|勿")
QUESTION = re.compile(r"\?|[吗么呢]\W*$")
SENTENCE = re.compile(r"[^.!?;\n。]+\??")
CLAUSE_BREAK = re.compile(r",|\b(?:but|and)\b")
ALTERNATIVE = re.compile(
    r"\b(?:than|instead of|over|to (?:an? |getting )?(?=refund|exchange))|而不是|而非"
)


def with_stated(held: list[Preference], message: str) -> list[Preference]:
    """The preferences that stand after a message."""
    for preference, wanted in _stated(normalise(message)):
        if wanted:
            held = [*(each for each in held if each.subject != preference.subject), preference]
        else:
            held = [each for each in held if each != preference]
    return held


def _stated(message: str) -> Iterator[tuple[Preference, bool]]:
    for sentence in SENTENCE.findall(message):
        if QUESTION.search(sentence):
            continue
        standing, polite = STANDING.search(sentence), POLITE.search(sentence)
        for clause in CLAUSE_BREAK.split(sentence):
            wish = ALTERNATIVE.split(clause)[0].strip()
            for preference, pattern in PATTERNS.items():
                if not (found := pattern.search(wish)):
                    continue
                if NEGATION.search(wish, 0, found.start()):
                    yield preference, False
                elif preference.subject == "remedy":
                    # A refund is named in passing in half of all messages.
                    if STANDING.search(wish, max(found.start() - 24, 0), found.start()):
                        yield preference, True
                elif standing or (polite and preference.subject in SAID_ONCE):
                    yield preference, True
