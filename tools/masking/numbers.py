"""Phone, ID, card and account numbers, told from order numbers by shape, checksum and label."""

import re
from collections.abc import Iterator
from typing import cast

from stdnum import iban, luhn

from tools.masking.spans import Kind, Span

_RUN = re.compile(r"[0-9][0-9 ().\-]{5,}[0-9][Xx]?")

_SHAPE = re.compile(
    r"""
    (?: (?<![0-9A-Za-z]) (?<![0-9][.\-]) | (?<=\\[nrt]) | (?<=[vwVW][xX]) )
    (?:
        (?P<date> (?:19|20)\d\d[.\-]\d\d?[.\-]\d\d? | \d\d?[.\-]\d\d?[.\-](?:19|20)\d\d )
      | (?P<id>
            (?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|[78][1-3]) \d{4} [ \-]?
            (?:19|20)\d\d [ \-]? (?:0[1-9]|1[0-2]) [0-3]\d [ \-]? \d{3}[\dXx]
          | \d{3}-\d\d-\d{4}                                        # US social security
        )
      | (?P<card>
            62\d\d (?:[ \-]?\d{4}){3} (?:[ \-]?\d{3}|\d\d?)?        # UnionPay
          | (?:4\d|5[1-5]|2[2-7]|35|6[045])\d\d (?:[ \-]?\d{4}){3}
          | 3[04678]\d\d [ \-]? \d{6} [ \-]? \d{4,5}                # Amex, Diners
        )
      | (?P<phone>
            (?:\(?(?:\+|00)?86\)?[ \-]?)? 1[3-9]\d                  # Chinese mobile
            (?: (?:[ .\-]{0,3}\d{4}){2} | (?:[ \-]?\d){8} )
          | (?:\+?1[ .\-]?)? (?:\([2-9]\d\d\)[ ]?|[2-9]\d\d[ .\-]) \d{3}[ .\-]\d{4}
          | \(?(?:\+[ ]?|00)[1-9] (?:[ ().\-]{0,2}\d){7,14}         # with a country code
          | \(?0[1-9] (?:[ ).\-]{0,2}\d){8,10}                      # with a trunk prefix
        )
    )
    (?! \d | [A-Za-z]+\d | \.\d\d?(?!\d) )
    """,
    re.VERBOSE | re.ASCII,
)

# What a number is called settles what it is when its shape does not.
_LABEL = re.compile(
    r"""
    (?: (?P<order> 订单号?|单号|编号|\b(?:order|tracking|waybill) )
      | (?P<phone> 电话|手机|座机|联系方式|致电|\b(?:(?:tele|cell)?phone|tel|mobile|cell|whatsapp
                   |(?:call|text|reach)[ ]me(?:[ ](?:at|on))?|my(?=[ ]number)) )
      | (?P<id> 身份证|证件|护照|\b(?:id[ _]?card|national[ ]id|passport|ssn) )
      | (?P<card> 卡号|银行卡|信用卡|储蓄卡|账号|帐号|\b(?:card|account) )
    )
    (?:号码?|[ _]?(?:number|no\.?|id))? [ ]? (?:是|为|改成|改为|is)?
    [ :=\#"'(]{0,4} (?-i:[A-Z]{0,2}) \Z
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LABELLED = re.compile(r"\d(?:[ ).\-]{0,2}\d){6,18}[Xx]?(?!\d)")
_AMOUNT = re.compile(r"\d+\.\d\d?(?!\.?\d)")
_IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?"
)
_IBAN_HINT = re.compile(r"[0-9](?<=[A-Za-z]{2}[0-9])[0-9] ?[A-Za-z0-9]{4} ?[A-Za-z0-9]{4}")
_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")


def find_numbers(text: str) -> Iterator[Span]:
    found = False
    for run in _RUN.finditer(text):
        if not _DATE.fullmatch(run[0]):
            found = True
            yield from _read_run(text, *run.span())
    if found and _IBAN_HINT.search(text):
        yield from _find_ibans(text)


def _read_run(text: str, start: int, end: int) -> Iterator[Span]:
    """One stretch of digits and separators, which may hold several numbers."""
    label = _LABEL.search(text, max(start - 24, 0), start)
    called = label.lastgroup if label else None
    unread = True
    for match in _SHAPE.finditer(text, max(start - 3, 0), end + 3):
        kind = match.lastgroup
        if kind == "card" and (called == "order" or not _passes_luhn(match[0])):
            continue
        unread = unread and match.start() > start
        if kind != "date":
            yield Span(*match.span(), cast(Kind, kind))
    if unread and called not in (None, "order") and not _AMOUNT.match(text, start):
        number = _LABELLED.match(text, start, end)
        if number:
            yield Span(*number.span(), cast(Kind, called))


def _passes_luhn(number: str) -> bool:
    return bool(luhn.is_valid(number.replace(" ", "").replace("-", "")))


def _find_ibans(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        # The pattern may have swallowed short words that follow the number.
        candidate = match[0]
        while len(candidate) >= 15 and not iban.is_valid(candidate, check_country=False):
            candidate = candidate.rpartition(" ")[0]
        if len(candidate) >= 15:
            yield Span(match.start(), match.start() + len(candidate), "card")
