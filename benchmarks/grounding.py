"""How many false replies the grounding check stops, how many true ones, and at what cost.

    python -m benchmarks.grounding [REPLIES.jsonl]

docs/grounding.md describes the file.
"""

import argparse
import json
import statistics
import time
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from conversations.grounding import Evidence, Records, check

DATA = Path(__file__).parent.parent / "tests/conversations/grounding"
ROUNDS = 5


class Reply(NamedTuple):
    text: str
    true: bool
    evidence: Evidence
    # The check is known to get this one wrong.
    misjudged: bool


def read_scenarios(folder: Path = DATA) -> dict[str, Any]:
    path = folder / "scenarios.json"
    return json.loads(path.read_text("utf-8-sig")) if path.exists() else {}


def to_evidence(fields: dict[str, Any]) -> Evidence:
    records = Records(**fields.get("records", {}))
    today = date.fromisoformat(fields["today"])
    fields = fields | {"today": today, "records": lambda: records}
    return Evidence(**fields)


def read_replies(path: Path) -> list[Reply]:
    scenarios = read_scenarios() | read_scenarios(path.parent)
    replies = []
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            shared = scenarios[row["scenario"]] if "scenario" in row else {}
            evidence = to_evidence(shared | row.get("evidence", {}))
            replies.append(Reply(row["text"], row["true"], evidence, "misjudged" in row))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path}, line {number}: {error!r}") from error
    return replies


def milliseconds(reply: Reply) -> float:
    started = time.process_time()
    for _ in range(ROUNDS):
        check(reply.text, reply.evidence)
    return (time.process_time() - started) * 1000 / ROUNDS


def report(replies: list[Reply]) -> None:
    stopped: dict[bool, list[bool]] = {False: [], True: []}
    for reply in replies:
        violations = check(reply.text, reply.evidence)
        stopped[reply.true].append(bool(violations))
        if bool(violations) == reply.true:
            reasons = [f"{violation.kind}: {violation.claim}" for violation in violations]
            print("stopped" if reply.true else "missed ", repr(reply.text), *reasons, sep="  ")
    for true, verdicts in stopped.items():
        if verdicts:
            count = f"{sum(verdicts)} of {len(verdicts)} ({statistics.mean(verdicts):.1%})"
            print(f"{'True' if true else 'False'} replies stopped: {count}")
    times = [milliseconds(reply) for reply in replies]
    print(f"CPU per reply: median {statistics.median(times):.2f} ms, most {max(times):.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the grounding check on labelled replies.")
    parser.add_argument("replies", nargs="?", type=Path, default=DATA / "replies.jsonl")
    try:
        report(read_replies(parser.parse_args().replies))
    except (OSError, ValueError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
