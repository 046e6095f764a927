"""Finding the header and the rows in a CSV file or a workbook."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice

from django.utils.translation import gettext as _

from policies.decoding import decode
from tools.errors import InvalidInput

# A workbook's numbers and dates keep their type, so their spelling is never in doubt.
Cell = str | Decimal | datetime
Rows = Iterator[Sequence[object]]

MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 600 * 2**20
# A workbook is held in memory whole.
MAX_CELLS = 3_000_000
MAX_ROWS = 250_000
HEADER_WITHIN = 50
SEPARATORS = ",;\t|"
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
END_OF_FILE = "\0"
PADDING = " \t\r\n\xa0\u3000\ufeff\u200b\u200e\u202c\u202d"


@dataclass(frozen=True)
class Table:
    header: list[str]
    # Numbered as a spreadsheet shows them. They can be read once.
    rows: Iterator[tuple[int, Sequence[object]]]


def plain(name: str) -> str:
    """The spelling under which "Order ID" and "order_id" are one column, or one status."""
    return re.sub(r"\(元\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def cell(value: object) -> Cell:
    if isinstance(value, str):
        text = value.strip(PADDING)
        # Exports guard long numbers against spreadsheets with ="…" or a leading apostrophe.
        if text.startswith(('="', "'")):
            text = (text[2:].removesuffix('"') if text[0] == "=" else text[1:]).strip(PADDING)
        return "" if text in ("null", "NULL") else text
    if isinstance(value, int | float) and not isinstance(value, bool):
        # A spreadsheet holds 15 digits. The rest is the noise of binary fractions.
        return Decimal(format(value, ".15g"))
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time.min)
    return "" if value is None else str(value)


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(_("The file is larger than 100 MB. Export a shorter period."))


def read_table(data: bytes, *, known: Collection[str]) -> Table:
    """The header is the row with most `known` names, or failing that the first of the widest."""
    require_size(len(data))
    is_workbook = data.startswith((ZIP, OLE))
    found = []
    for rows in _sheets(data) if is_workbook else _readings(data):
        top = list(islice(rows, HEADER_WITHIN))
        if scores := [_score(row, known) for row in top]:
            index = scores.index(max(scores))
            found.append((scores[index], index, top, rows))
    if not any(score[1] for score, *_rest in found):
        raise InvalidInput(_("The file is empty."))
    _best, index, top, rows = max(found, key=lambda reading: reading[0])
    if is_workbook and sum(other[at] == top[index] for _s, at, other, _r in found) > 1:
        raise InvalidInput(_("Several sheets hold orders. Save each as a file of its own."))
    body = enumerate(chain(top[index + 1 :], rows), start=index + 2)
    return Table([str(cell(name)) for name in top[index]], _filled(body, header=top[index]))


def _score(row: Sequence[object], known: Collection[str]) -> tuple[int, int]:
    names = {plain(value[:200]) for value in row if isinstance(value, str)} - {""}
    recognised = sum(name in known for name in names)
    return recognised if recognised > 2 else 0, sum(not name.isdecimal() for name in names)


def _filled(
    rows: Iterable[tuple[int, Sequence[object]]], *, header: Sequence[object]
) -> Iterator[tuple[int, Sequence[object]]]:
    count = 0
    for number, row in rows:
        if row != header and any(cell(value) != "" for value in row):
            if (count := count + 1) > MAX_ROWS:
                raise InvalidInput(_("The file has over 250,000 rows. Export a shorter period."))
            yield number, row


def _readings(data: bytes) -> list[Rows]:
    """The text as each separator would divide it."""
    text = decode(data)
    if text is None or END_OF_FILE in text:
        raise InvalidInput(_("This is not a CSV, XLSX or XLS file."))
    if text.lstrip()[:1] == "<":
        raise InvalidInput(_("This is a web page. Open it in a spreadsheet, and save it as XLSX."))
    # Held as UTF-8, a large file takes a quarter of the memory that `StringIO` needs.
    encoded = text.encode()
    return [_text_rows(encoded, separator) for separator in SEPARATORS]


def _text_rows(encoded: bytes, separator: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(encoded), encoding="utf-8-sig", newline="")
    reader = csv.reader(chain(lines, [END_OF_FILE]), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for row in reader:
            if row == [END_OF_FILE]:
                return
            if row and row[-1].endswith(END_OF_FILE):
                break
            number += 1
            yield row
    except csv.Error:
        pass
    # The reader ran out of text, or past its limit for a cell, while inside quotation marks.
    # Empty rows put the refusal off until this separator has proved to be the right one.
    yield from ([] for _row in range(number, HEADER_WITHIN))
    raise InvalidInput(_("Row %d opens a quotation mark and never closes it.") % (number + 1))


def _sheets(data: bytes) -> list[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(ZIP) and _is_too_large(zipfile.ZipFile(io.BytesIO(data))):
            raise InvalidInput(_("The workbook is too large. Save it as CSV."))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InvalidInput(
            _("The workbook cannot be opened. It may be damaged, or have a password.")
        ) from error
    # A cell that shows #VALUE! must not pass for an empty one.
    return [sheet.iter_rows(preserve_errors=True) for sheet in sheets if sheet.height]


def _is_too_large(book: zipfile.ZipFile) -> bool:
    if sum(part.file_size for part in book.infolist()) > MAX_UNPACKED_BYTES:
        return True
    filled = 0
    for name in book.namelist():
        with book.open(name) as part:
            while filled <= MAX_CELLS and (chunk := part.read(2**20)):
                filled += chunk.count(b"</c>")
    return filled > MAX_CELLS
