"""An order file that staff upload: previewed, then imported, both by a background worker."""

import logging
import zlib
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from tools import order_files
from tools.connectors.spreadsheets.profiles import MissingColumns, Profile
from tools.connectors.spreadsheets.records import OrderFile
from tools.connectors.spreadsheets.tables import require_size
from tools.database import OUTAGES
from tools.errors import Conflict, InvalidInput
from tools.models import Actor, ImportFile, ImportStatus, OrderImport
from tools.models.imports import RUNNING, WAITING
from tools.orders import Stored, Upserted, upsert_orders

logger = logging.getLogger(__name__)

SAMPLE_SIZE = 20
MOST_WORDS = 50
# A worker reports progress far more often than this.
SILENCE = timedelta(minutes=10)
KEPT_FOR = timedelta(days=1)


def upload_orders(*, file_name: str, data: bytes, actor: Actor) -> OrderImport:
    require_size(len(data))
    compressed, now = zlib.compress(data, level=1), timezone.now()
    with transaction.atomic():
        upload = OrderImport.objects.create(
            file_name=file_name[:255],
            uploaded_by=actor.name,
            language=translation.get_language() or settings.LANGUAGE_CODE,
            created_at=now,
            active_at=now,
        )
        ImportFile.objects.create(upload=upload, compressed=compressed)
        _queue(upload)
    return upload


@transaction.atomic
def map_columns(*, upload: OrderImport, profile: Profile) -> None:
    """Save how files with this header are read, and preview this one again."""
    _start(upload, WAITING, ImportStatus.CHECKING)
    order_files.save_mapping(shop=upload.shop, header=upload.header, profile=profile)


@transaction.atomic
def start_import(*, upload: OrderImport, actor: Actor) -> None:
    _start(upload, [ImportStatus.PREVIEWED], ImportStatus.IMPORTING, uploaded_by=actor.name)


def discard_upload(*, upload: OrderImport, actor: Actor) -> None:
    problem = _("Discarded by %s.") % actor.name
    if not _move(upload, WAITING, ImportStatus.DISCARDED, problem=problem, summary={}):
        raise _moved_on()


def drop_upload(*, upload: OrderImport, because: str) -> None:
    """Discard a file, unless its import has begun."""
    not_begun = [ImportStatus.CHECKING, *WAITING]
    _move(upload, not_begun, ImportStatus.DISCARDED, problem=because, summary={})


def process_upload(upload: OrderImport) -> None:
    """Preview or import a file. Storing an order twice changes nothing, so it can be repeated."""
    stored = ImportFile.objects.filter(upload=upload).first()
    if not stored or not upload.is_running:
        return
    previewing = upload.status == ImportStatus.CHECKING
    outcome: dict[str, Any] = {"problem": "", "summary": {}}
    with translation.override(upload.language):
        try:
            table = order_files.open_table(zlib.decompress(stored.compressed))
            outcome["header"] = table.header
            file = order_files.read_orders(shop=upload.shop, table=table)
            outcome["summary"] = _store(upload, file, dry_run=previewing)
            status = ImportStatus.PREVIEWED if previewing else ImportStatus.IMPORTED
        except MissingColumns as error:
            status, outcome["problem"] = ImportStatus.UNMAPPED, str(error)
        except InvalidInput as error:
            status, outcome["problem"] = ImportStatus.FAILED, str(error)
        except OUTAGES:
            # No fault of the file's. The queue or the sweep runs it again.
            raise
        except Exception:
            logger.exception("Order file %s could not be processed.", upload.pk)
            problem = _("It stopped on an error, which is in the log. Uploading it again is safe.")
            status, outcome["problem"] = ImportStatus.FAILED, problem
    _move(upload, [upload.status], status, **outcome)


def abandon_upload(upload_id: int) -> None:
    """End a file whose worker keeps dying. The orders that are stored by then stay."""
    for upload in OrderImport.objects.filter(pk=upload_id):
        with translation.override(upload.language):
            problem = _(
                "Its worker kept dying, perhaps for lack of memory. "
                "Uploading it again is safe. Try it as CSV, or in parts."
            )
        _move(upload, RUNNING, ImportStatus.FAILED, problem=problem, summary={})


def sweep_uploads() -> None:
    """Drop the files that nobody came back for, and restart what a crash left half done."""
    now, uploads = timezone.now(), OrderImport.objects.defer("summary")
    unfinished = [*RUNNING, *WAITING]
    for upload in uploads.filter(status__in=unfinished, created_at__lt=now - KEPT_FOR):
        if upload.active_at < now - SILENCE:
            with translation.override(upload.language):
                problem = _("It was not finished within a day.")
            _move(upload, unfinished, ImportStatus.DISCARDED, problem=problem, summary={})
    for upload in uploads.filter(status__in=RUNNING, active_at__lt=now - SILENCE):
        OrderImport.objects.filter(pk=upload.pk).update(active_at=now - SILENCE / 2)
        _queue(upload)


def _store(upload: OrderImport, file: OrderFile, *, dry_run: bool) -> dict[str, Any]:
    tally, shown = order_files.Tally(), 0
    sample: dict[Upserted, list[dict[str, Any]]] = {Upserted.UPDATED: [], Upserted.CREATED: []}
    results = upsert_orders(shop=upload.shop, records=file, dry_run=dry_run)
    for done, result in enumerate(results, start=1):
        tally.add(result)
        if isinstance(result, Stored) and result.outcome in sample:
            examples = sample[result.outcome]
            examples += [_example(result)] if len(examples) < SAMPLE_SIZE else []
        if (percent := done * 100 // len(file)) > shown and done % 100 == 0:
            shown = percent
            running = OrderImport.objects.filter(pk=upload.pk, status=upload.status)
            running.update(percent=percent, active_at=timezone.now())
    return tally.body() | {
        "orders": [example for examples in sample.values() for example in examples],
        "layout": file.profile.name or _("Your mapping"),
        "columns": file.headers,
        "unknown_words": sorted(file.unknown_words)[:MOST_WORDS],
        "without_buyer": tally.without_buyer,
    }


def _example(result: Stored) -> dict[str, Any]:
    order = result.order
    return {
        "outcome": result.outcome,
        "changed": result.changed,
        "placed_at": order.placed_at.isoformat(),
        **{name: getattr(order, name) for name in ("number", "status", "total", "currency")},
    }


def _start(
    upload: OrderImport, expected: Sequence[str], status: ImportStatus, **fields: Any
) -> None:
    if not _move(upload, expected, status, percent=0, **fields):
        raise _moved_on()
    _queue(upload)


@transaction.atomic
def _move(
    upload: OrderImport, expected: Sequence[str], status: ImportStatus, **fields: Any
) -> bool:
    as_expected = OrderImport.objects.filter(pk=upload.pk, status__in=expected)
    moved = as_expected.update(status=status, active_at=timezone.now(), **fields)
    if moved and status not in (*RUNNING, *WAITING):
        ImportFile.objects.filter(upload=upload).delete()
    return bool(moved)


def _queue(upload: OrderImport) -> None:
    async_task("tools.tasks.process_upload", upload.pk, cluster="slow")


def _moved_on() -> Conflict:
    return Conflict(_("Somebody has already dealt with this file."))
