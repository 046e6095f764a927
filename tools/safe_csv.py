"""Writing CSV that a spreadsheet opens as text, whatever the cells hold."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

# A formula's first character, or digits that a spreadsheet would round or strip of a leading zero.
REINTERPRETED = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]|(?:\d{12,}|0\d+)$")


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    # Without the byte order mark, Excel reads Chinese in the wrong encoding.
    yield "\ufeff" + _line(header)
    yield from map(_line, rows)


def _line(cells: Sequence[object]) -> str:
    line = StringIO()
    csv.writer(line).writerow(
        f"'{cell}" if isinstance(cell, str) and REINTERPRETED.match(cell) else cell
        for cell in cells
    )
    return line.getvalue()
