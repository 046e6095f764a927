"""The headline figures for intents and policy search, in one table."""

import argparse
from pathlib import Path

from benchmarks import intents, retrieval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds intents.jsonl, policy-questions.jsonl and policies/"
    )
    folder = parser.parse_args().folder
    try:
        by_group = {f"Intent, {group}": score for group, score in intents.measure(folder).items()}
        scores = by_group | retrieval.measure(folder)
    except OSError as error:
        parser.error(str(error))
    print("| Measure | Result |\n| --- | --- |")
    for name, score in scores.items():
        print(f"| {name} | {score} |")


if __name__ == "__main__":
    main()
