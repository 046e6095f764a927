"""Storing golden tasks, and reading and writing them as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from pydantic import ValidationError
from pydantic_core import from_json

from evals.anonymity import anonymise
from evals.models import Suite, Task
from evals.sandbox import check_orders
from evals.snapshots import complete
from evals.specs import Spec
from policies.decoding import decode
from tools.errors import InvalidInput, NotFound
from tools.models import Shop
from tools.validation import describe

MAX_FILE_MB = 20
MAX_TASKS = 2000
MAX_NAME_LENGTH = 100


def import_tasks(*, file: BinaryIO, suite_name: str) -> list[Task]:
    """Add a file's tasks, replacing those with the same id. One bad line refuses them all."""
    shop = Shop.live()
    specs: dict[str, tuple[int, Spec]] = {}
    for number, line in _lines(file):
        try:
            spec = checked(_parsed(line), shop=shop)
            if spec.task_id in specs:
                raise InvalidInput(
                    _("line %(line)d has the same task_id.") % {"line": specs[spec.task_id][0]}
                )
        except InvalidInput as error:
            where = _("Line %(line)d: %(fault)s") % {"line": number, "fault": error}
            raise InvalidInput(where) from None
        specs[spec.task_id] = number, spec
    with transaction.atomic():
        suite = suite_named(suite_name)
        return Task.objects.bulk_create(
            [Task(suite=suite, **_columns(spec)) for _number, spec in specs.values()],
            update_conflicts=True,
            unique_fields=["suite", "name"],
            update_fields=["is_draft", "content"],
        )


def export_tasks(tasks: Iterable[Task]) -> Iterator[str]:
    for task in tasks:
        yield json.dumps(exported(task.content), ensure_ascii=False) + "\n"


def exported(content: dict[str, Any]) -> dict[str, Any]:
    return anonymise(Spec.model_validate(content)).content()


def save_task(*, task: Task, suite_name: str, fields: dict[str, Any]) -> Task:
    for name, value in _columns(checked(fields, shop=Shop.live())).items():
        setattr(task, name, value)
    try:
        with transaction.atomic():
            task.suite = suite_named(suite_name)
            task.save()
    except IntegrityError:
        raise InvalidInput(_("The suite already has a task with this id.")) from None
    return task


def checked(fields: Any, *, shop: Shop, from_buyer: bool = False) -> Spec:
    """A complete task that a sandbox can be built from."""
    try:
        spec = complete(Spec.model_validate(fields), shop=shop, from_buyer=from_buyer)
    except ValidationError as error:
        raise InvalidInput(describe(error)) from None
    check_orders(spec, like=shop)
    return spec


def suite_named(name: str) -> Suite:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InvalidInput(_("A suite's name has 1 to 100 printable characters."))
    return Suite.objects.get_or_create(name=name)[0]


def find_suite(name: str | None) -> Suite:
    """The suite of this name or, with none given, the only one that has tasks to run."""
    suites = list(Suite.objects.order_by("name"))
    if not suites:
        raise NotFound(_("There are no golden tasks yet. Add some with import_tasks."))
    if name is None:
        found = list(Suite.objects.filter(tasks__is_draft=False).distinct())
    else:
        found = [suite for suite in suites if suite.name == name.strip()]
    if len(found) != 1:
        names = ", ".join(suite.name for suite in suites)
        raise NotFound(_("Name one of these suites with --suite: %(names)s.") % {"names": names})
    return found[0]


def _columns(spec: Spec) -> dict[str, Any]:
    return {"name": spec.task_id, "is_draft": spec.draft, "content": spec.content()}


def _lines(file: BinaryIO) -> list[tuple[int, str]]:
    data = file.read(MAX_FILE_MB * 2**20 + 1)
    if len(data) > MAX_FILE_MB * 2**20:
        raise InvalidInput(_("The file is larger than %(limit)d MB.") % {"limit": MAX_FILE_MB})
    text = decode(data)
    if text is None:
        raise InvalidInput(_("This is not a text file. Save it as JSON Lines, in UTF-8."))
    # Not `splitlines`, which also cuts at characters that a JSON string may hold.
    every_line = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # Files that were joined have a byte order mark where each began.
    stripped = (line.removeprefix("\ufeff").strip() for line in every_line)
    lines = [(number, line) for number, line in enumerate(stripped, start=1) if line]
    if not 0 < len(lines) <= MAX_TASKS:
        raise InvalidInput(_("A file holds 1 to %(limit)d tasks.") % {"limit": MAX_TASKS})
    return lines


def _parsed(line: str) -> Any:
    try:
        return from_json(line, allow_inf_nan=False)
    except ValueError as error:
        cause = str(error).replace("line 1 ", "")
        raise InvalidInput(_("not one JSON object (%(cause)s).") % {"cause": cause}) from None
