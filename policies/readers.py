"""Turns the files that shops keep their policies in into Markdown."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO
from zipfile import ZipFile

from django.utils.translation import gettext as _

from policies.decoding import decode
from policies.errors import PolicyError

if TYPE_CHECKING:
    from docx.table import Table
    from docx.text.paragraph import Paragraph
    from pypdf import PageObject

MAX_FILE_MB = 10
MAX_FILE_BYTES = MAX_FILE_MB * 2**20
MAX_UNPACKED_BYTES = 10 * MAX_FILE_BYTES
MAX_PDF_PAGES = 300
# Ligatures and radicals, which PDFs give in place of the characters that they look like.
PDF_GLYPHS = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in [*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6)]
} | str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻚⻛⻜⻝⻢⻣⻥⻦⻨⻩⻬⻮⻰",
    "民西见角贝车长门青页风飞食马骨鱼鸟麦黄齐齿龙",
)
PAGE_NUMBER = re.compile(r"(?i)[-– ]*(page |第 ?)?\d{1,3}( ?(/|of) ?\d+| ?页.{0,8})?[-– ]*")


def read_policy(name: str, file: BinaryIO) -> str:
    data = file.read(MAX_FILE_BYTES + 1)
    try:
        reader = READERS.get(PurePath(name).suffix.lower())
        if reader is None:
            raise PolicyError(_("save it as Markdown, text, HTML, DOCX or PDF."))
        if len(data) > MAX_FILE_BYTES:
            raise PolicyError(_("the file is larger than %(limit)d MB.") % {"limit": MAX_FILE_MB})
        if not data:
            raise PolicyError(_("the file is empty."))
        return reader(data)
    except PolicyError as error:
        raise PolicyError(f"{name}: {error}") from None
    except Exception as error:
        # The parsers raise errors of a great many kinds on a damaged file.
        cause = _("the file is damaged, locked with a password, or not what its name says.")
        raise PolicyError(f"{name}: {cause}") from error


def _read_text(data: bytes) -> str:
    text = decode(data)
    if text is None or "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise PolicyError(_("this is not plain text. Save it as UTF-8, DOCX or PDF."))
    return text


def _read_html(data: bytes) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(_read_text(data), "lxml")
    for furniture in page.select("head, script, style, noscript, template, nav, body > footer"):
        furniture.decompose()
    for question in page.select("summary, dt"):
        question.name = "h6"
    converter = MarkdownConverter(heading_style="atx", table_infer_header=True, bullets="-")
    return converter.convert_soup(page.find("main") or page)


def _read_docx(data: bytes) -> str:
    import docx
    from docx.table import Table

    if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise PolicyError(_("the file is too large once unpacked."))
    return "\n\n".join(
        _docx_table(block) if isinstance(block, Table) else _docx_paragraph(block)
        for block in docx.Document(BytesIO(data)).iter_inner_content()
    )


def _docx_paragraph(paragraph: "Paragraph") -> str:
    text = _docx_text(paragraph)
    style = (paragraph.style.name or "") if paragraph.style else ""
    if not text:
        return ""
    if style == "Title":
        return f"# {text}"
    if heading := re.fullmatch(r"(?:Heading|标题) ?(\d)", style):
        return f"{'#' * min(int(heading[1]) + 1, 6)} {text}"
    if {bool(run.bold) for run in paragraph.runs if run.text.strip()} == {True}:
        return f"**{text}**"
    if style.startswith("List") or paragraph._p.xpath("./w:pPr/w:numPr"):
        return f"- {text}"
    return text


def _docx_text(paragraph: "Paragraph") -> str:
    # Paragraph.text leaves out tracked insertions, which would turn "30 days" into " days".
    runs = paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
    return "".join(run.text for run in runs).strip()


def _docx_table(table: "Table") -> str:
    rows = [
        [" ".join(" ".join(map(_docx_text, cell.paragraphs)).split()) for cell in row.cells]
        for row in table.rows
    ]
    width = max(map(len, rows), default=0)
    lines = [[cell.replace("|", "\\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _read_pdf(data: bytes) -> str:
    from pypdf import PdfReader

    pages = PdfReader(BytesIO(data)).pages
    if len(pages) > MAX_PDF_PAGES:
        raise PolicyError(_("the file has more than %(limit)d pages.") % {"limit": MAX_PDF_PAGES})
    lines = []
    for number, page in enumerate(pages, start=1):
        on_page = list(_pdf_lines(page))
        if not on_page and page.images:
            raise PolicyError(
                _("page %(number)d is a scan or a picture, with no text to read.")
                % {"number": number}
            )
        edges = {0, len(on_page) - 1}
        lines += [
            (text, size)
            for position, (text, size) in enumerate(on_page)
            if position not in edges or not PAGE_NUMBER.fullmatch(text)
        ]
    # Type that is larger than the body's marks a heading.
    characters: Counter[int] = Counter()
    for text, size in lines:
        characters[size] += len(text)
    body = max(characters, key=characters.__getitem__, default=0)
    larger = sorted((size for size in characters if size > body * 1.1), reverse=True)[:6]
    return "\n".join(
        f"{'#' * (larger.index(size) + 1)} {text}" if size in larger else text
        for text, size in lines
    )


def _pdf_lines(page: "PageObject") -> Iterator[tuple[str, int]]:
    """Each line of a page, with the size of its smallest type."""
    sizes: list[int] = []

    def note_size(text: str, matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        height = round(abs(size * matrix[3] * text_matrix[3]))
        sizes.extend([height] * len("".join(text.split())))

    position = 0
    for line in page.extract_text(visitor_text=note_size).splitlines():
        if length := len("".join(line.split())):
            size = min(sizes[position : position + length], default=0)
            yield line.strip().translate(PDF_GLYPHS), size
            position += length


READERS: dict[str, Callable[[bytes], str]] = {
    ".md": _read_text,
    ".markdown": _read_text,
    ".txt": _read_text,
    ".html": _read_html,
    ".htm": _read_html,
    ".docx": _read_docx,
    ".pdf": _read_pdf,
}
