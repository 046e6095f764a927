"""Measures the intent classifier on labelled messages: python -m benchmarks.intents FOLDER."""

import argparse
import hashlib
import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from conversations.intents.classifier import Classifier, built_in_examples
from conversations.intents.labels import Guess
from conversations.intents.text import split_words

FOLDS = 5


@dataclass(frozen=True)
class Reading:
    language: str
    source: str
    held_out: bool
    among_examples: bool
    right: bool
    guess: Guess
    seconds: float


@dataclass(frozen=True)
class Score:
    right: int
    total: int

    @classmethod
    def of(cls, outcomes: list[bool]) -> "Score":
        return cls(sum(outcomes), len(outcomes))

    def __str__(self) -> str:
        return f"{self.right / self.total:.1%} ({self.right}/{self.total})" if self.total else "-"


GROUPS: dict[str, Callable[[Reading], bool]] = {
    "Chinese": lambda reading: reading.language == "zh",
    "English": lambda reading: reading.language == "en",
    "English, real users": lambda reading: reading.source == "hint3",
    "Not among the examples": lambda reading: not reading.among_examples,
    "Read as sure": lambda reading: reading.guess.sure,
    "Read as unsure": lambda reading: not reading.guess.sure,
}


def read_messages(folder: Path) -> list[Reading]:
    examples = built_in_examples()
    classifier = Classifier(examples)
    wordings = {tuple(split_words(example.text)) for example in examples}
    readings = []
    for line in (folder / "intents.jsonl").read_text(encoding="utf-8").splitlines():
        message = json.loads(line)
        started = time.thread_time()
        guess = classifier.classify(message["text"])
        seconds = time.thread_time() - started
        readings.append(
            Reading(
                language=message["lang"],
                source=message["source"],
                held_out=hashlib.sha256(message["text"].encode()).digest()[0] % 2 == 1,
                among_examples=tuple(split_words(message["text"])) in wordings,
                right=guess.intent == message["intent"],
                guess=guess,
                seconds=seconds,
            )
        )
    return readings


def accuracy(readings: list[Reading]) -> dict[str, Score]:
    return {
        name: Score.of([reading.right for reading in readings if belongs(reading)])
        for name, belongs in GROUPS.items()
    }


def measure(folder: Path) -> dict[str, Score]:
    """Accuracy on all the messages by group, for a table shared with other benchmarks."""
    return accuracy(read_messages(folder))


def cross_validate() -> Score:
    examples = built_in_examples()
    outcomes = []
    for fold in range(FOLDS):
        rest = [example for index, example in enumerate(examples) if index % FOLDS != fold]
        classifier = Classifier(rest)
        outcomes += [
            classifier.classify(text).intent == topic.intent
            for text, topic in examples[fold::FOLDS]
        ]
    return Score.of(outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds intents.jsonl")
    folder = parser.parse_args().folder
    if not (folder / "intents.jsonl").is_file():
        parser.error(f"{folder} holds no intents.jsonl")

    started = time.thread_time()
    Classifier(built_in_examples())
    training = time.thread_time() - started
    readings = read_messages(folder)
    halves = [[each for each in readings if each.held_out == held] for held in (False, True)]
    columns = [accuracy(part) for part in (*halves, readings)]

    print("| Intent accuracy | Development half | Held-out half | All |")
    print("| --- | --- | --- | --- |")
    for name in GROUPS:
        print(f"| {name} | {' | '.join(str(column[name]) for column in columns)} |")
    milliseconds = [reading.seconds * 1000 for reading in readings]
    print(f"\nThe examples themselves, {FOLDS}-fold cross-validation: {cross_validate()}")
    print(f"Training: {training:.2f} s of CPU")
    print(
        f"A message: {statistics.mean(milliseconds):.2f} ms of CPU on average, "
        f"{statistics.quantiles(milliseconds, n=100)[-1]:.2f} ms at the 99th percentile"
    )


if __name__ == "__main__":
    main()
