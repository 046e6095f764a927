"""Finds the headings that people write without Markdown's marks."""

import re
from itertools import pairwise

MARKED = re.compile(r"#{1,6} ")
UNDERLINE = re.compile(r"={3,}|-{3,}")
UNSPACED = re.compile(r"([#＃]{1,6})[\s]*(?=[^#＃\s])(?!(?<=#)\d+(?:\s|$))")
BOLD = re.compile(r"(\*\*|__)([^*_]+)\1[:：]?")
NUMERAL = "[一二三四五六七八九十百零〇\\d]+"
ARTICLE = re.compile(rf"(第{NUMERAL}条)[\s:：]+(.*[。：；].*)")
# The styles of a title, outermost first.
STYLES = [
    (2, re.compile(rf"第{NUMERAL}(章|部分|编)|(?i:part|chapter) \w+\b")),
    (3, re.compile(rf"第{NUMERAL}[节条]|[一二三四五六七八九十]+[、.．]|【.+】$")),
    (3, re.compile(r"(?i:section|article) \d+")),
    (5, re.compile(r"(Q\d*|问)[:：.]|.*[?？]$")),
    (4, re.compile(r"[（(][一二三四五六七八九十]+[）)]|\d+\.\d+")),
    (4, re.compile(r"\d+[.、．]")),
]
PLAIN_LEVEL = 3
BOLD_LEVEL = 6
NOT_A_TITLE = re.compile(
    r"^([-*+•·●>|_`]|\d+[)）]|[a-z])|[-。.,；;！!、]$|[|@，。]|[:：]\s*\S|, .{30}"
)
MAX_TITLE_WIDTH = 60
MAX_QUESTION_WIDTH = 120


def mark_headings(text: str) -> str:
    """The same text with every heading in Markdown's own form."""
    lines = [_space_marks(line) for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line.strip()]
    stripped = [lines[number].strip() for number in filled]
    marked = sum(bool(MARKED.match(line)) for line in lines) + sum(
        bool(above.strip() and UNDERLINE.fullmatch(line.strip())) for above, line in pairwise(lines)
    )
    # Where the writer marked the sections, a short line is only a short line.
    guess = marked < 2
    levels = [_level(line, guess=guess) for line in stripped]
    if guess and not marked and len(levels) > 1 and levels[0] == PLAIN_LEVEL and levels[1]:
        levels[0] = 1
    for position, number in enumerate(filled):
        line = stripped[position]
        if guess and (article := ARTICLE.fullmatch(line)):
            lines[number] = f"### {article[1]}\n{article[2]}"
        elif _heads_text(position, stripped, levels) and _stands_alone(number, lines):
            lines[number] = f"{'#' * levels[position]} {line.rstrip(':：')}"
    return "\n".join(lines)


def _space_marks(line: str) -> str:
    bare = line.strip()
    if marks := UNSPACED.match(bare):
        return f"{'#' * len(marks[1])} {bare[marks.end() :]}"
    return line


def _level(line: str, *, guess: bool) -> int:
    """The depth of a line that looks like a title, else 0."""
    bold = BOLD.fullmatch(line)
    title = bold[2].strip() if bold else line
    if MARKED.match(line) or not (bold or guess) or not any(map(str.isalpha, title)):
        return 0
    is_question = title.endswith(("?", "？"))
    width = len(title.encode("gb18030", errors="replace"))
    if width > (MAX_QUESTION_WIDTH if is_question else MAX_TITLE_WIDTH):
        return 0
    if not is_question and NOT_A_TITLE.search(title):
        return 0
    if not guess:
        return BOLD_LEVEL
    if level := next((level for level, style in STYLES if style.match(title)), 0):
        return level
    introduces_a_list = title.endswith((":", "：")) and not bold and width > 24
    return 0 if introduces_a_list else PLAIN_LEVEL


def _heads_text(position: int, lines: list[str], levels: list[int]) -> bool:
    """A title has text of its own below it. Short lines in a row are a list, and stay text."""
    level = levels[position]
    if not level or position + 1 == len(lines):
        return False
    following = lines[position + 1]
    if MARKED.match(following) or UNDERLINE.fullmatch(following):
        return False
    if position and levels[position - 1] == level:
        return False
    return levels[position + 1] != level


def _stands_alone(number: int, lines: list[str]) -> bool:
    """False for a piece of a sentence that was wrapped over several lines."""
    above = lines[number - 1].strip() if number else ""
    below = lines[number + 1].strip()
    continues = len(above.encode()) >= 50 and above[-1].isalnum() and not MARKED.match(above)
    return not continues and not below[:1].islower()
