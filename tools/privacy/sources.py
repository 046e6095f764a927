"""Erasing a person from uploaded files and webhook payloads, which can be large to read."""

import zlib

from django.utils.translation import gettext as _

from tools import inbound, uploads
from tools.connectors.spreadsheets.tables import cell
from tools.errors import InvalidInput
from tools.models import ImportFile, ImportStatus, InboundDelivery, InboundStatus, OrderImport
from tools.models.orders import order_key
from tools.order_files import open_table
from tools.privacy.person import Person


def erase(person: Person) -> None:
    """Call it outside a transaction, so that no chat waits while a file is read."""
    _drop_files(person)
    _strike_from_reports(person)
    numbers = [order.number for order in person.orders]
    InboundDelivery.objects.filter(order_number__in=numbers).update(remark="")
    for delivery in InboundDelivery.objects.exclude(remark="").only("remark"):
        if person.is_named_in(delivery.remark):
            InboundDelivery.objects.filter(pk=delivery.pk).update(remark="")


def read_queued_payloads(person: Person) -> None:
    """Reading a payload drops it, and keeps its figures, which may report a refund."""
    names = {person.buyer_id.lower(), *person.emails, *person.order_keys}
    queued = InboundDelivery.objects.filter(status=InboundStatus.QUEUED).order_by("pk")
    for pk in list(queued.values_list("pk", flat=True)):
        for payload in queued.filter(pk=pk).values_list("payload", flat=True):
            if any(name.encode() in bytes(payload).lower() for name in names):
                inbound.process_delivery(pk)


def _drop_files(person: Person) -> None:
    # A file that is being imported is deleted when that ends, and stores nothing of them.
    files = ImportFile.objects.exclude(upload__status=ImportStatus.IMPORTING)
    for pk in list(files.values_list("pk", flat=True)):
        for file in files.filter(pk=pk):
            if _is_in(person, zlib.decompress(file.compressed)):
                because = _("It held a buyer who has been erased. Uploading it again is safe.")
                uploads.drop_upload(upload=file.upload, because=because)


def _is_in(person: Person, data: bytes) -> bool:
    try:
        table = open_table(data)
        cells = (str(cell(value)) for _number, row in table.rows for value in row)
        return any(
            text == person.buyer_id
            or order_key(text) in person.order_keys
            or person.is_named_in(text)
            for text in cells
        )
    except InvalidInput:
        # Nobody can say who is in it, and it could never be imported.
        return True


def _strike_from_reports(person: Person) -> None:
    """A refusal quotes the cell that it is about."""
    for upload in OrderImport.objects.iterator(20):
        summary = dict(upload.summary)
        for kind in summary.keys() & {"errors", "warnings"}:
            summary[kind] = [
                remark | {"message": person.struck_from(remark["message"])}
                for remark in summary[kind]
            ]
        if "unknown_words" in summary:
            summary["unknown_words"] = list(map(person.struck_from, summary["unknown_words"]))
        struck = {
            "summary": summary,
            "header": list(map(person.struck_from, upload.header)),
            "file_name": person.struck_from(upload.file_name)[:255],
            "problem": person.struck_from(upload.problem),
        }
        if changed := {name: new for name, new in struck.items() if new != getattr(upload, name)}:
            OrderImport.objects.filter(pk=upload.pk).update(**changed)
