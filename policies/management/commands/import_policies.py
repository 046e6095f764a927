from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from policies.clauses import all_clauses
from policies.errors import PolicyError
from policies.models import PolicyVersion
from policies.publishing import document_name, publish
from policies.readers import READERS, read_policy
from policies.retrieval import corpus_of
from policies.versions import current_version


class Command(BaseCommand):
    help = "Publish policy files or folders. A file replaces the document of the same name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths",
            nargs="+",
            type=Path,
            metavar="PATH",
            help="a Markdown, text, HTML, DOCX or PDF file, or a folder of them",
        )

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        before = current_version(timezone.now())
        try:
            documents = self.read(paths)
            version = self.publish(documents)
        except PolicyError as error:
            raise CommandError(f"{error} Nothing was published.") from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None

        published = version.contents().documents
        for name in documents:
            self.stdout.write(f"{name}: {len(published[name].passages)} passages")
        if version == before:
            self.stdout.write(f"Nothing has changed: version {version.pk} stays in force.")
        else:
            self.stdout.write(f"Published version {version.pk}.")
        for clause in all_clauses(corpus_of(version), version.rules):
            if clause.other_days:
                stated = " or ".join(map(str, clause.stated_days))
                self.stdout.write(
                    f"Check the {clause.topic.replace('_', ' ')}: {clause.hit.id} says {stated} "
                    f"days, but refunds follow the rule of {clause.rule_days}. "
                    "A request that only the text admits goes to review. "
                    "Edit the rules under Policies in the admin."
                )
            if clause.other_payer:
                self.stdout.write(
                    f"Check the return postage: by the rules the {version.rules.postage_payer} "
                    f"pays it, but {clause.hit.id} says otherwise."
                )

    def publish(self, documents: dict[str, str]) -> PolicyVersion:
        return publish(documents=documents)

    def read(self, paths: list[Path]) -> dict[str, str]:
        documents: dict[str, str] = {}
        for path in paths:
            for name, file in self.files(path):
                if name in documents:
                    raise PolicyError(f"Two files are named {name}: rename one.")
                with file.open("rb") as stream:
                    documents[name] = read_policy(file.name, stream)
        return documents

    def files(self, path: Path) -> Iterator[tuple[str, Path]]:
        if not path.is_dir():
            yield document_name(path.name), path
            return
        found = False
        for file in sorted(path.rglob("*")):
            relative = file.relative_to(path)
            # Hidden files, and the lock files that Word leaves beside an open document.
            if not file.is_file() or any(part.startswith((".", "~$")) for part in relative.parts):
                continue
            if file.suffix.lower() in READERS:
                found = True
                yield document_name(relative.as_posix()), file
            else:
                self.stdout.write(f"{relative}: skipped, not a kind of file that can be read")
        if not found:
            raise PolicyError(f"{path} holds no Markdown, text, HTML, DOCX or PDF file.")
