"""Measures policy search on labelled questions: python -m benchmarks.retrieval FOLDER.

With AGENT_EMBEDDING_MODEL set, it also measures what the vectors add.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from benchmarks.intents import Score
from policies.ranking.ranker import Ranker
from policies.splitting import split

LARGE_CORPUS = 10_000
# Given a policy's Markdown, a function from a question to the headings of its hits.
Searcher = Callable[[str], Callable[[str], list[str]]]


@dataclass(frozen=True)
class Question:
    text: str
    file: str
    headings: list[str]
    held_out: bool


Outcomes = list[tuple[Question, list[str]]]


def read_questions(folder: Path) -> list[Question]:
    lines = (folder / "policy-questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Question(row["question"], row["file"], row["headings"], held_out=number % 2 == 1)
        for number, row in enumerate(map(json.loads, lines))
    ]


def ask_all(folder: Path, searcher: Searcher) -> Outcomes:
    questions = read_questions(folder)
    outcomes: Outcomes = []
    for file in sorted({question.file for question in questions}):
        find = searcher((folder / "policies" / file).read_text(encoding="utf-8"))
        outcomes += [(each, find(each.text)) for each in questions if each.file == file]
    return outcomes


def score(outcomes: Outcomes) -> dict[str, Score]:
    answerable = [(each.headings, found) for each, found in outcomes if each.headings]
    return {
        "Right passage in the top 3": Score.of([bool({*a} & {*b}) for a, b in answerable]),
        "Right passage first": Score.of([bool({*a} & {*b[:1]}) for a, b in answerable]),
        "Unanswerable refused": Score.of([not found for q, found in outcomes if not q.headings]),
    }


def by_words(markdown: str, copies: int = 1) -> Callable[[str], list[str]]:
    pieces = split(markdown) * copies
    ranker = Ranker([text for _, text in pieces], headings=[headings for headings, _ in pieces])

    def find(question: str) -> list[str]:
        rows = dict.fromkeys(
            row % (len(pieces) // copies) for row, _ in ranker.top(question, limit=3 * copies)
        )
        return ["".join(pieces[row][0][-1:]) for row in rows]

    return find


def measure(folder: Path) -> dict[str, Score]:
    """Search by words on all the questions, for a table shared with other benchmarks."""
    return score(ask_all(folder, by_words))


def with_vectors(markdown: str) -> Callable[[str], list[str]]:
    from policies.publishing import publish
    from policies.retrieval import search
    from policies.tasks import embed_passages

    publish(documents={"policy.md": markdown})
    embed_passages()
    return lambda question: [hit.heading for hit in search(question, now=timezone.now())]


def print_speed(folder: Path) -> None:
    from policies.publishing import publish
    from policies.retrieval import search

    settings.AGENT_EMBEDDING_MODEL = ""
    texts = [file.read_text(encoding="utf-8") for file in sorted((folder / "policies").iterdir())]
    sizes = [len(split(text)) for text in texts]
    questions = read_questions(folder)

    def time_search(question: Question) -> float:
        started = time.thread_time()
        search(question.text, now=timezone.now())
        return (time.thread_time() - started) * 1000

    for copies in (1, -(-LARGE_CORPUS // sum(sizes))):
        # Each copy's paragraphs differ, so that no copy is indexed for free.
        documents = {
            f"{number}.md": re.sub(r"(?m)(?<=[.。])$", f" {number}", text)
            for number, text in enumerate(texts * copies)
        }
        publish(documents={"policy.md": None} | documents)
        first, *searches = map(time_search, [questions[0], *questions])
        version = publish(documents={"0.md": f"{texts[0]}\nOne more line."})
        print(
            f"{len(version.contents().passages)} passages, in ms of CPU: a search takes "
            f"{statistics.mean(searches):.2f} on average and "
            f"{statistics.quantiles(searches, n=20)[-1]:.2f} at the 95th percentile; the first "
            f"takes {first:.0f}, and the first after an edit {time_search(questions[0]):.0f}"
        )


def print_table(title: str, outcomes: Outcomes) -> None:
    halves = [[each for each in outcomes if each[0].held_out == held] for held in (False, True)]
    columns = [score(part) for part in (*halves, outcomes)]
    print(f"| {title} | Development half | Held-out half | All |\n| --- | --- | --- | --- |")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(str(column[name]) for column in columns)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds policy-questions.jsonl and policies/")
    folder = parser.parse_args().folder
    if not (folder / "policy-questions.jsonl").is_file():
        parser.error(f"{folder} holds no policy-questions.jsonl")

    print_table("Words alone", ask_all(folder, by_words))
    print_table("Each policy 200 times over", ask_all(folder, lambda text: by_words(text, 200)))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="shopagent_site.settings",
            SHOPAGENT_DATA_DIR=scratch,
            DATABASE_URL="",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        if settings.AGENT_EMBEDDING_MODEL:
            print_table("Words and vectors", ask_all(folder, with_vectors))
        print_speed(folder)


if __name__ == "__main__":
    main()
