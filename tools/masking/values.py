"""Masks JSON-like values: by key, in free text, and in JSON that a string holds."""

import json
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from tools.masking.text import mask_text

# Matched against the end of a key in snake case, so "phone" covers "recipientPhone" too.
_KEYS = {
    "phone": "(?:tele|cell)?phone|mobile|tel|电话|手机|联系方式",
    "id": "id_?card|id(?=_n)|identity|national_id|passport|ssn|身份证|证件",
    "card": "card|iban|bank_account|account(?=_n)|cvv|cvc|银行卡|卡号",
    "email": "e_?mail(?:_address)?|邮箱",
    "address": "addr(?:ess)?(?:_line)?|street|zip(?:_?code)?|post(?:al)?_?code|地址",
    "buyer": "(?:buyer|customer|user|open|union)_?id|buyer|买家",
    "recipient": "recipient|receiver|consignee|收[件货]人|姓名"
    "|(?:recipient|receiver|consignee|buyer|customer|contact|first|last|full)_?name",
    "secret": "password|passwd|secret(?:_key)?|token(?!s)|api_?key|authorization|cookie|密码",
    "spared": "order_?id|order(?=_n)|tracking|waybill|sku|(?:trace|refund|proposal)_id|单号",
}
_KINDS = "|".join(f"(?P<{kind}>{names})" for kind, names in _KEYS.items())
_KEY = re.compile(rf"(?<![a-z])(?:{_KINDS})(?:_?(?:number|num|no)|号码?)?(?:e?s)?_?\d?$")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[ .\-]")
# JSON that is cut short, or quoted within prose, cannot be parsed but still names its fields.
_QUOTED_KEY = re.compile(r'"([\w\-]{2,40})": ?')
_QUOTED_VALUE = re.compile(r'"(?:[^"\\]|\\.)*+"?|\d+|\{[^{}]*+\}?|\[[^\[\]]*+\]?')
_SMALLEST_PRIVATE_NUMBER = 10**10

# Passages, titles and statuses recur in every trace. Only text with nothing private is remembered.
_harmless: set[str] = set()
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 4096, 1000


def mask(value: Any, *, keep: Collection[str] = ()) -> Any:
    """A masked copy of a JSON-like value. `keep` holds order and tracking numbers to spare."""
    if isinstance(value, str):
        return value if value in _harmless else _mask_and_remember(value, keep)
    if isinstance(value, int) and value >= _SMALLEST_PRIVATE_NUMBER:
        masked = mask_text(str(value), keep=keep)
        return value if masked.isdigit() else masked
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, (list, tuple, set, frozenset)):
        return [mask(item, keep=keep) for item in value]
    if isinstance(value, Mapping):
        return _mask_mapping(value, keep)
    # An exception, say. Whatever writes it would write its text.
    text = str(value)
    masked = _mask_string(text, keep)
    return value if masked == text else masked


def _mask_and_remember(text: str, keep: Collection[str]) -> str:
    masked = _mask_string(text, ())
    if masked != text:
        return _mask_string(text, keep) if keep else masked
    if len(text) <= _LONGEST_REMEMBERED:
        if len(_harmless) >= _MOST_REMEMBERED:
            _harmless.clear()
        _harmless.add(text)
    return text


def _mask_mapping(mapping: Mapping[Any, Any], keep: Collection[str]) -> dict[Any, Any]:
    masked = {}
    for key, value in mapping.items():
        name, kind = _read_key(key)
        if kind in (None, "spared") and type(value) is str and value in _harmless:
            masked[name] = value
        elif kind is None:
            masked[name] = mask(value, keep=keep)
        elif kind == "spared":
            masked[name] = mask(value, keep=[*keep, *_identifiers(value)])
        else:
            masked[name] = f"[{kind}]" if value and value is not True else value
    return masked


def _identifiers(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if isinstance(item, (str, int))]


@lru_cache(maxsize=1024, typed=True)
def _read_key(key: Any) -> tuple[Any, str | None]:
    """The key, itself masked, and the kind of value that it announces."""
    match = _KEY.search(_WORD_BREAK.sub("_", str(key)[-60:]).lower())
    return mask(key), match.lastgroup if match else None


def _mask_string(text: str, keep: Collection[str]) -> str:
    if '"' not in text:
        return mask_text(text, keep=keep)
    if text.lstrip()[0] in '{["':
        try:
            parsed = json.loads(text)
            masked = mask(parsed, keep=keep)
        except (ValueError, RecursionError):
            pass
        else:
            return text if masked == parsed else json.dumps(masked, ensure_ascii=False)
    return _mask_quoted_fields(text, keep)


def _mask_quoted_fields(text: str, keep: Collection[str]) -> str:
    spared = set(keep)
    parts: list[str] = []
    position = 0
    for key in _QUOTED_KEY.finditer(text):
        kind = _read_key(key[1])[1]
        if kind and key.start() >= position and (value := _QUOTED_VALUE.match(text, key.end())):
            if kind == "spared":
                spared.add(value[0].strip('"'))
            else:
                parts += text[position : key.end()], f'"[{kind}]"'
                position = value.end()
    return mask_text("".join(parts) + text[position:], keep=spared)
