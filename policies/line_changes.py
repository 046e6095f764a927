from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher


def line_changes(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The changed lines and their neighbours, each "removed", "added", "same" or a "gap"."""
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(1)):
        if number:
            yield "gap", "…"
        for action, old_start, old_end, new_start, new_end in group:
            kind = "same" if action == "equal" else "removed"
            yield from ((kind, line) for line in old[old_start:old_end])
            if action != "equal":
                yield from (("added", line) for line in new[new_start:new_end])
