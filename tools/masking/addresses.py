"""Street addresses in free text. One is recognised by its house or flat number."""

import re
from collections.abc import Iterator

from tools.masking.spans import Span

_NUMBER = r"[0-9一二三四五六七八九十百零〇]{1,6}"
_UNIT = r"(?:号楼|号院|栋|幢|单元|室|层|楼|座|弄|组|号|户)"
_ZH_HOUSE = re.compile(
    rf"""
    [路街道巷弄同村镇段区园苑寓厦场心城府湾庭舍]
    (?: (?: (?<=[路街巷弄村镇段]) | (?<=大道|街道|胡同) )
        [ ]?[甲乙丙]? {_NUMBER} (?:-\d{{1,4}})? [ ]? (?:号院?|弄|组)
      | [ ]? (?:{_NUMBER}|[A-Z]\d?) [ ]? (?:号楼|栋|幢|单元|座|室)
    )
    楼? (?: [ ]?[一-鿿]{{0,10}}? [A-Z]? (?:{_NUMBER}|[A-Z]) [ ]?{_UNIT} ){{0,5}}
    (?: [ ]?\d{{1,4}} (?:-\d{{1,4}}){{0,2}} (?!\d) )?
    """,
    re.VERBOSE,
)
_ZH_PLACE = re.compile(r"(?:[一-鿿]|(?<=[省市区县]) ){0,30}\Z")
_ZH_LEAD_IN = re.compile(r".*(?:地址[是为]?|[改换][成为到]|[寄送发搬][到至往去]|住在|我在)")

_STREET = (
    "street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|dr|court|ct|terrace|way|place|pl"
    "|square|sq|highway|hwy|parkway|pkwy|crescent|close|circle|gardens|broadway"
)
_NOT_A_NAME = (
    "a|an|the|on|in|by|of|to|for|and|or|is|are|was|its|my|your|our|this|that|any|no|from|at|with"
    "|days?|hours?|weeks?|items?|business|working|will|can|please|usb|flash|hard|has|have|you|i"
)
_FLAT = r"(?:apt|apartment|suite|ste|unit|flat|room|floor|building)\.?[ ]?\#?\d{1,5}[a-z]?"
_EN_HOUSE = re.compile(
    rf"""
    [0-9] (?<![0-9A-Za-z.\#:\-][0-9]) \d{{0,4}} (?:[-/]\d{{1,4}})? [a-z]? ,?
    (?: [ ] (?!(?:{_NOT_A_NAME})[ ]) [a-z0-9][a-z'.\-]{{0,19}} ){{1,4}} [ ] (?:{_STREET}) \b
    (?: [ ](?-i:[NS][EW]?|[EW])\b )? (?: \.?,?[ ] (?:{_FLAT}|\#\d{{1,5}}) )?
    (?-i: (?: \.?,[ ] [A-Z][a-z]{{2,19}} (?:[ ][A-Z][a-z]{{1,19}})? ){{0,3}}
          (?: ,?[ ] (?: (?:[A-Z]{{2}}[ ])? \d{{5,6}}(?:-\d{{4}})?
                      | [A-Z]{{1,2}}\d[A-Z\d]?[ ]\d[A-Z][A-Z\d] ) \b )? )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_EN_FLAT_BEFORE = re.compile(rf"\b{_FLAT},? \Z", re.IGNORECASE | re.ASCII)


def find_addresses(text: str) -> Iterator[Span]:
    if not text.isascii():
        for house in _ZH_HOUSE.finditer(text):
            yield Span(_start_of_place(text, house.start()), house.end(), "address")
    for house in _EN_HOUSE.finditer(text):
        flat = _EN_FLAT_BEFORE.search(text, max(house.start() - 20, 0), house.start())
        yield Span((flat or house).start(), house.end(), "address")


def _start_of_place(text: str, house: int) -> int:
    """Chinese addresses run from the province down, so the place names stand before the number."""
    place = _ZH_PLACE.search(text, max(house - 30, 0), house)
    start = place.start() if place else house
    lead_in = _ZH_LEAD_IN.match(text, start, house)
    return lead_in.end() if lead_in else start
