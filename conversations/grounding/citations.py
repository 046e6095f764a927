import re

_BRACKETS = re.compile(
    r"[\[【]([^\[\]【】\n]{1,300}#\d{1,6})[\]】]|[(（]([^\[\]()（）\n]{1,300}#\d{1,6})[)）]"
)
_SEPARATOR = re.compile(r"(?<=\d)\s*[,，;；、]\s*")
_LABEL = re.compile(
    r"^(?:(?:sources?|ref|来源|参考|[依根]据)\s?[:：]|see |per |[参详]?见[:：]?|\^)\s?",
    re.IGNORECASE,
)
_ID = re.compile(r".*\S#\d+")


def cited_ids(text: str) -> list[str]:
    """The passages that a reply cites, as in [returns.md#2], in order and each once."""
    if "#" not in text:
        return []
    return list(dict.fromkeys(id for found in _BRACKETS.finditer(text) for id in _ids(found)))


def without_citations(text: str) -> str:
    if "#" not in text:
        return text
    return _BRACKETS.sub(lambda found: "" if _ids(found) else found[0], text)


def _ids(brackets: re.Match[str]) -> list[str]:
    parts = [_LABEL.sub("", part).strip() for part in _SEPARATOR.split(brackets[1] or brackets[2])]
    # Round brackets also hold order numbers such as (订单#1001), so there a file name is required.
    return [part for part in parts if _ID.fullmatch(part) and (brackets[1] or "." in part)]
