import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from policies.headings import mark_headings

PASSAGE_LENGTH = 300
MAX_LEAD_IN = 100
MAX_HEADING = 200

# Indentation in a policy is layout, not code.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n")
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
LIST_ITEM = re.compile(r"[-•·●]|[(（]?(\d{1,2}|[A-Za-z]|[一二三四五六七八九十]+)[.)）、:：]")
# Where text may be cut, best first: lines, sentences, clauses, words.
CUTS = [
    re.compile(r"(?<=\n)"),
    re.compile(r"(?<=[。！？；])(?![”’）」])|(?<=[a-z)”\"][.!?] )(?=[A-Z])"),
    re.compile(r"(?<=[，、])|(?<=[,;] )"),
    re.compile(r"(?<= )"),
]


@dataclass
class Section:
    headings: list[str]
    blocks: list[str] = field(default_factory=list)


def split(markdown: str) -> list[tuple[list[str], str]]:
    """A text's passages, as plain text, each with the headings above it."""
    return [
        (section.headings, text)
        for section in _sections(markdown)
        for text in _pack(section.blocks)
    ]


def _sections(markdown: str) -> list[Section]:
    source = mark_headings(COMMENT.sub("", FRONT_MATTER.sub("", markdown)))
    sections = [Section([])]
    path: dict[str, str] = {}
    for node in SyntaxTreeNode(PARSER.parse(source)).children:
        text = _block_text(node)
        if node.type == "heading" and len(text) <= MAX_HEADING:
            path = {tag: title for tag, title in path.items() if tag < node.tag}
            path[node.tag] = " ".join(text.split())
            sections.append(Section([title for title in path.values() if title]))
        elif any(character.isalnum() for character in text):
            sections[-1].blocks.append(text)
    return sections


def _block_text(node: SyntaxTreeNode) -> str:
    match node.type:
        case "inline":
            return _unwrap(LINE_BREAK_TAG.sub("\n", _inline_text(node)))
        case "fence":
            return node.content.strip()
        case "table":
            return "\n".join(_table_rows(node))
        case "list_item":
            marker = f"{node.info}." if node.info else "-"
            return f"{marker} " + "\n".join(map(_block_text, node.children))
        case _:
            return "\n".join(map(_block_text, node.children))


def _inline_text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "image":
        return ""
    if not node.children:
        # Next to Chinese punctuation, CommonMark leaves the marks of bold text in place.
        return node.content.replace("**", "")
    text = "".join(map(_inline_text, node.children))
    address = str(node.attrs.get("href", ""))
    return f"{text} ({address})" if address.startswith("http") and address != text else text


def _unwrap(text: str) -> str:
    """Join lines that were broken to fit a page; keep the breaks that the writer meant."""
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        wrapped = len(line.encode()) >= 50 and line[-1] not in "。！？；：.!?;:"
        if wrapped or following[:1].islower():
            parts.append(line + (" " if line[-1].isascii() else ""))
        else:
            parts.append(line + "\n")
    return "".join(parts).strip()


def _table_rows(table: SyntaxTreeNode) -> Iterator[str]:
    """Each row with its column names, so that it can be read alone."""
    names, *rows = [
        [_block_text(cell) for cell in row.children]
        for part in table.children
        for row in part.children
    ]
    if not rows:
        yield " | ".join(names)
    for row in rows:
        cells = zip(names, row, strict=True)
        yield " | ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def _pack(blocks: list[str]) -> Iterator[str]:
    """Fill passages with whole blocks where they fit, and cut the rest as gently as possible."""
    passage = lead_in = ""
    for block in blocks:
        if block.endswith((":", "：")):
            lead_in = block if len(block) <= MAX_LEAD_IN else ""
        elif not LIST_ITEM.match(block):
            lead_in = ""
        # A list that runs on repeats the line that introduces it: "These cannot be returned:".
        opening = f"{lead_in}\n" if lead_in and block != lead_in else ""
        for piece in _cut(block + "\n", PASSAGE_LENGTH - len(opening)):
            if len(passage) + len(piece.rstrip()) > PASSAGE_LENGTH:
                if finished := passage.removesuffix(opening).strip():
                    yield finished
                passage = opening
            passage += piece
    if passage.strip():
        yield passage.strip()


def _cut(text: str, limit: int, depth: int = 0) -> Iterator[str]:
    if len(text.rstrip()) <= limit:
        yield text
    elif depth == len(CUTS):
        yield from (text[start : start + limit] for start in range(0, len(text), limit))
    else:
        for piece in CUTS[depth].split(text):
            yield from _cut(piece, limit, depth + 1)
