"""The sources that a sentence gives for itself: passages, titles and section numbers."""

import re
from collections.abc import Iterator

from conversations.grounding.context import Context, repeats_buyer
from conversations.grounding.facts import keys_in
from conversations.grounding.violations import Violation
from conversations.grounding.wording import any_of, stems

_UNBRACKETED = re.compile(r"\.(?:md|txt|html|pdf|docx)#\d{1,6}")
_TITLE = re.compile(
    r"(?:根据|依据|按照?|见|参考)[^《，。]{0,6}《([^》]{1,40})》"
    r"|\b(?i:according to|per|under|(?:stated|described|outlined|set out) in|see) (?:our|the) "
    r"\W{0,3}([A-Z][a-z-]{1,20}(?: (?:of |and |& )?[A-Z][a-z-]{1,20}){1,5})"
)
_ANY_TITLE = re.compile(
    any_of(
        "policy, policies, terms, conditions, rules, guide, shop, store, of, and",
        "政策, 规则, 规定, 说明, 条款, 须知, 本店, 店铺",
    )
)
_SECTION = re.compile(
    r"\b(?:section|clause|article) (\d{1,3}(?:\.\d{1,3})?)"
    r"|第 ?([\d一二三四五六七八九十]{1,3}) ?[条章](?![物记消信轨])"
)
_ZH_NUMBERS = {numeral: str(n) for n, numeral in enumerate("一二三四五六七八九十", 1)}


def check_sources(context: Context) -> Iterator[Violation]:
    sentence = context.sentence
    for id in sentence.citations:
        earlier = (told.citations for told in context.told_sentences)
        if id not in context.facts.passages and not any(id in ids for ids in earlier):
            yield Violation("citation", f"[{id}]")
    if sentence.citations and _credits_wrong_passage(context):
        yield Violation("citation", f"[{sentence.citations[0]}]")
    for id in _UNBRACKETED.findall(sentence.text):
        if id not in context.wording:
            yield Violation("citation", id)
    for title in _TITLE.finditer(sentence.raw):
        if not _is_known_title(context, (title[1] or title[2]).lower()):
            yield Violation("citation", title[1] or title[2])
    for section in _SECTION.finditer(sentence.text):
        number = section[1] or _ZH_NUMBERS.get(section[2], section[2])
        known = section[0] in context.wording or f"#{number}" in context.wording
        if not known and not repeats_buyer(sentence, section.start()):
            yield Violation("citation", section[0])


def _credits_wrong_passage(context: Context) -> bool:
    """Whether the sentence takes its periods from one passage and gives the credit to another."""
    facts = context.facts
    cited = [facts.passages[id] for id in context.sentence.citations if id in facts.passages]
    periods = [figure.readings[0] for figure in context.figures if figure.kind == "period"]
    periods = [key for key in periods if cited and key in facts.in_passages]
    return bool(periods) and not any(key in keys_in(text) for key in periods for text in cited)


def _is_known_title(context: Context, title: str) -> bool:
    """A title may be reworded or translated, but not made up."""
    words = stems(_ANY_TITLE.sub(" ", title))
    if not words or title in context.wording:
        return True
    titles = context.facts.titles
    translated = bool(titles) and title.isascii() != titles.isascii()
    return translated or 2 * len(words & stems(titles)) >= len(words)
