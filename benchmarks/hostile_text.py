"""Whether masking and grounding stay linear: python -m benchmarks.hostile_text

Each text repeats a short piece that invites a pattern to backtrack. Linear growth is 8 times.
"""

import itertools
import time
from collections.abc import Callable
from datetime import date

from conversations.grounding import Evidence, Records, check
from tools.masking import mask

SHORT, LONG = 1000, 8000
# Each is tried alone, and before each of the others.
PIECES = [
    *'1a.-,@¥([{"\\#/:一路号元天 \n',
    *["1 ", "1.", "a@", '"phone":', "refund ", "已退款", "not ", "Street ", "2027-"],
]
EVIDENCE = Evidence(results=[], told=[], asked=[], records=Records, today=date(2027, 1, 1))
READERS: dict[str, Callable[[str], object]] = {
    "Masking": mask,
    "Grounding": lambda text: check(text, EVIDENCE),
}


def milliseconds(read: Callable[[str], object], piece: str, length: int) -> float:
    text = (piece * length)[:length] + "!"
    began = time.process_time()
    read(text)
    return (time.process_time() - began) * 1000


def main() -> None:
    pieces = [*PIECES, *map("".join, itertools.permutations(PIECES, 2))]
    for name, read in READERS.items():
        times = {piece: milliseconds(read, piece, LONG) for piece in pieces}
        print(f"{name}, the slowest of {len(pieces)} texts:")
        for piece in sorted(times, key=times.__getitem__)[-3:]:
            short = milliseconds(read, piece, SHORT)
            print(
                f"  {piece!r}: {short:.1f} ms for {SHORT} characters,",
                f"{times[piece]:.1f} ms for {LONG} ({times[piece] / short:.1f} times)",
            )


if __name__ == "__main__":
    main()
