"""Finds what is private in free text. Every pattern is bounded, so the time taken is linear."""

import re
from collections.abc import Collection, Iterator

from tools.masking.addresses import find_addresses
from tools.masking.numbers import find_numbers
from tools.masking.spans import Span, replace_spans

# One character for one, so that positions in the narrowed text hold in the original.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys(map(ord, "\u3000\u00a0\u2009\u202f\u200b"), ord(" "))
_NARROW |= dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), ord("-"))
# Sentence punctuation is left out: it is common, and no part of anything private.
_WIDE = re.compile(f"[{''.join(chr(wide) for wide in _NARROW if chr(wide) not in '，？！；')}]+")

_DOMAIN = re.compile(r"@(?:[^\W_一-鿿][\w\-]{0,62}\.){1,8}[A-Za-z]{2,24}")
_MAILBOX_REVERSED = re.compile(r"[A-Za-z0-9À-ɏ._%+'\-]{0,63}[A-Za-z0-9À-ɏ_]|[一-鿿]{1,4}")

_SECRET = re.compile(
    r"""
    (?<![A-Za-z0-9])
    (?: (?i:bearer|api-key|authorization:[ ]basic) [ ]{1,4} (?P<credential>[\w.~+/=\-]{12,})
      | (?i:api[_\-]?key|token|secret|password|passwd) ["']?[ ]?[:=][ ]?["']?
        (?P<assigned>[!\#-%(-+\--Z^-z]{6,})
      | (?i:password[ ]is[ ]|密码[是为:][ ]?) (?P<password>(?=[!-~]{0,30}\d)[!-~]{4,})
      | (?P<key> (?:sk|rk|whsec|shpat|shpss|ghp)[_\-][\w+/=*\-]{12,} | eyJ[\w\-]{8,}[\w.\-]*
               | AIza[\w\-]{30,} )
      | [a-z]{2,12}://[^\s:/@]{0,64}: (?P<in_url>[^\s/@]{1,128}) @
    )
    """,
    re.VERBOSE | re.ASCII,
)
_SECRET_HINTS = (
    *("bearer", "key", "basic", "token", "secret", "passw", "密码", "://"),
    *("sk-", "sk_", "rk_", "whsec_", "shp", "ghp_", "eyj", "aiza"),
)
_TOKEN_CHARACTERS = re.compile(r"[A-Za-z0-9_\-]{0,40}")


def mask_text(text: str, *, keep: Collection[str] = ()) -> str:
    """Replace each private part by its kind, as in "call [phone]".

    `keep` holds order and tracking numbers, which are spared whatever they look like.
    """
    spans = find_private(text, keep=keep)
    return replace_spans(text, spans, lambda span: f"[{span.kind}]") if spans else text


def find_private(text: str, *, keep: Collection[str] = ()) -> list[Span]:
    """The private parts of a text, in order and without overlap."""
    if not text.isascii():
        text = _WIDE.sub(lambda wide: wide[0].translate(_NARROW), text)
    found = [span for span in find_numbers(text) if not _is_kept(text, span, keep)]
    found += find_addresses(text)
    if "@" in text:
        found += _find_emails(text)
    if any(map(text.lower().__contains__, _SECRET_HINTS)):
        found += (Span(*m.span(m.lastindex or 0), "secret") for m in _SECRET.finditer(text))
    return _merge(found) if len(found) > 1 else found


def _find_emails(text: str) -> Iterator[Span]:
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        if mailbox := _MAILBOX_REVERSED.match(text[max(at - 64, 0) : at][::-1]):
            yield Span(at - mailbox.end(), domain.end(), "email")


def _is_kept(text: str, span: Span, keep: Collection[str]) -> bool:
    """Whether the number is a known one, alone or as a part of one such as ORD-13800138000."""
    if not keep:
        return False
    number = text[span.start : span.end]
    before = _token(text[max(span.start - 40, 0) : span.start][::-1])[::-1]
    whole = before + number + _token(text[span.end : span.end + 40])
    return any(form in keep for form in (number, whole, f"#{whole}"))


def _token(text: str) -> str:
    match = _TOKEN_CHARACTERS.match(text)
    return match[0] if match else ""


def _merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end)
    return merged
