"""Rewrites numbers that are spelt out ("seven days", "九十五元") in digits."""

import re

_ZH_DIGITS = {
    digit: value
    for value, forms in enumerate(
        ["零〇", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
    )
    for digit in forms
}
_ZH_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10_000}
_ZH = f"[{''.join(_ZH_DIGITS)}{''.join(_ZH_UNITS)}]"
_ZH_NUMBER = re.compile(
    rf"""
    ({_ZH} (?<![周期拜每这那哪同某第统唯几数\d].) (?<![的前后]一)
     {_ZH}{{0,11}} (?:点{_ZH}{{1,2}}(?=元))?)
    (?= [到至\-~]{_ZH}{{1,4}}(?:个|天|周|日|小时) | [天日号元圆折件年周角毛] | (?<!一)块 | 块钱
      | 个?(?:工作日|自然日|月|星期|礼拜|小时) | 分钟 | 美元 )
    """,
    re.VERBOSE,
)
_ZH_HOUR = re.compile(rf"(?<=[午上晨晚]){_ZH}{{1,3}}(?=[点时])")
_ZH_PERCENT = re.compile(rf"百分之({_ZH}{{1,4}}|\d{{1,3}})")
_ZH_CHANGE = re.compile(
    r"(?<![\d.])(\d{1,9})(?:块([1-9一二两三四五六七八九])[毛角]?(?![\d件个天])|元(\d)[角毛])"
)
_ZH_FRACTIONS = {"半个月": "15天", "半个小时": "30分钟", "半小时": "30分钟", "半年": "6个月"}
_ZH_NUMERAL = re.compile(f"{_ZH}|[半块角毛]")

_EN_SMALL = (
    "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen,"
    " fourteen, fifteen, sixteen, seventeen, eighteen, nineteen"
)
_EN_TENS = "twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety"
_EN_VALUES = {word: value for value, word in enumerate(_EN_SMALL.split(", "))}
_EN_VALUES |= {word: tens * 10 for tens, word in enumerate(_EN_TENS.split(", "), 2)}
_EN_WORDS = frozenset([*_EN_VALUES, "hundred", "thousand"])
_EN = f"(?:{'|'.join(_EN_WORDS)})"
_EN_UNIT = (
    "(?:(?:more|full|business|working|calendar)[ -])?"
    "(?:(?:day|hour|week|month|year|minute|cent|dollar|euro|pound|item|unit)s?|yuan|rmb|percent|left)"
)
_EN_NUMBER = re.compile(
    rf"\b{_EN}(?:(?:[ -]|(?<=hundred) and ){_EN}){{0,6}}"
    rf"(?=(?: (?:to|or|and) {_EN})?[ -]{_EN_UNIT}\b)"
)
_EN_ARTICLE = re.compile(
    r"\b(?:(within|in|about|around|for|than|takes?|to|have|has|over|under|after|been) )an? "
    r"(?=(?:business |working )?(?:day|hour|week|month|year)\b)"
)
_EN_SPANS = {"a fortnight": "14 days", "half an hour": "30 minutes"}
_EN_CENTS = re.compile(r"\b(\d{1,9}) (dollars?|euros?),? (?:and )?(\d\d?) cents")
_WORD = re.compile("[a-z]+")


def spell_in_digits(text: str) -> str:
    """Only a number before a unit is rewritten, so "one moment" and "一下" stay words."""
    words = set(_WORD.findall(text))
    if "a" in words or "an" in words:
        text = _EN_ARTICLE.sub(r"\1 1 ", _replace_all(text, _EN_SPANS))
    if "couple" in words:
        text = re.sub(r"(?:\ba )?couple (?:of )?(?=(?:business )?(?:day|hour|week))", "2 ", text)
    if not _EN_WORDS.isdisjoint(words):
        text = _EN_NUMBER.sub(lambda found: str(_english(found[0])), text)
    if "cents" in words:
        text = _EN_CENTS.sub(lambda found: f"{found[1]}.{found[3]:0>2} {found[2]}", text)
    if not text.isascii() and _ZH_NUMERAL.search(text):
        text = _ZH_PERCENT.sub(lambda found: f"{_chinese(found[1])}%", text)
        text = _ZH_HOUR.sub(lambda found: _chinese(found[0]), _replace_all(text, _ZH_FRACTIONS))
        text = _ZH_NUMBER.sub(lambda found: _chinese(found[0]), text)
        text = _ZH_CHANGE.sub(lambda found: f"{found[1]}.{_chinese(found[2] or found[3])}元", text)
    return text


def _replace_all(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _english(words: str) -> int:
    total = group = 0
    for word in _WORD.findall(words):
        if word == "thousand":
            total, group = total + (group or 1) * 1000, 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _EN_VALUES.get(word, 0)
    return total + group


def _chinese(numeral: str) -> str:
    if numeral.isdigit():
        return numeral
    if "点" in numeral:
        return ".".join(map(_chinese_digits_or_number, numeral.split("点")))
    if len(numeral) == 2 and 0 < _ZH_DIGITS.get(numeral[0], 0) < _ZH_DIGITS.get(numeral[1], 0):
        return "-".join(str(_ZH_DIGITS[digit]) for digit in numeral)  # 三五天 is a range
    return _chinese_digits_or_number(numeral)


def _chinese_digits_or_number(numeral: str) -> str:
    if all(character in _ZH_DIGITS for character in numeral):
        return "".join(str(_ZH_DIGITS[digit]) for digit in numeral)
    total = digit = 0
    last_unit = 10
    for character in numeral:
        if character in _ZH_DIGITS:
            digit = _ZH_DIGITS[character]
            last_unit = last_unit if digit else 10
        else:
            last_unit = _ZH_UNITS[character]
            scaled = (total + digit) * last_unit if character == "万" else 0
            total, digit = scaled or total + (digit or 1) * last_unit, 0
    # A last digit counts in the next unit down: 一百五 is 150, 一百零五 is 105.
    return str(total + digit * last_unit // 10)
