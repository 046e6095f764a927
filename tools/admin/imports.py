from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from tools import uploads
from tools.admin.desk import DeskAdmin
from tools.admin.mapping import LABELS, MappingForm
from tools.admin.operations import Operation, staff, while_in
from tools.admin.paging import Tab
from tools.admin.views import download, require
from tools.connectors.spreadsheets.tables import require_size
from tools.errors import ShopError
from tools.models import ImportStatus, Order, OrderImport
from tools.models.imports import WAITING
from tools.safe_csv import csv_lines

IMPORT = "tools.add_orderimport"
MOST_SHOWN = 100
CHANGE_LABELS = LABELS | {
    "lines": _("Goods"),
    "shipments": _("Tracking number"),
    "recipient": _("Recipient"),
    "reported_refunds": _("Refunded so far"),
    "note": _("Note"),
}


@admin.register(OrderImport)
class OrderImportAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-created_at"], empty=_("No file has been uploaded yet."))]
    operations = [
        Operation(
            "import",
            _("Import these orders"),
            uploads.start_import,
            IMPORT,
            while_in(ImportStatus.PREVIEWED),
            done=_("The import has started."),
            tone="primary",
        ),
        Operation(
            "discard",
            _("Discard the file"),
            uploads.discard_upload,
            IMPORT,
            while_in(*WAITING),
            done=_("Discarded."),
        ),
    ]
    subject_argument = "upload"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("upload/", require_POST(self.upload_view), "upload"),
            self.route("<object_id>/columns/", self.columns_view, "columns"),
            self.route("<object_id>/progress/", require_safe(self.progress_view), "progress"),
            self.route("<object_id>/remarks/", require_safe(self.remarks_view), "remarks"),
            *super().get_urls(),
        ]

    def list_rows(self, request: HttpRequest) -> QuerySet[OrderImport]:
        counts = {name: KT(f"summary__{name}") for name in ("created", "updated", "unchanged")}
        return OrderImport.objects.defer("summary").annotate(**counts)

    def stamp(self, subject: OrderImport) -> str:
        return subject.active_at.isoformat()

    def page_context(self, request: HttpRequest, subject: OrderImport) -> dict[str, Any]:
        summary = subject.summary
        used = summary.get("columns", {})
        return {
            "upload": subject,
            "summary": summary,
            "can_map": subject.status in WAITING and request.user.has_perm(IMPORT),
            "remarks": _remarks(subject)[:MOST_SHOWN],
            "examples": [
                (
                    Order(
                        **{name: each[name] for name in ("number", "status", "total", "currency")}
                    ),
                    each,
                    [CHANGE_LABELS[name] for name in each["changed"] if name in CHANGE_LABELS],
                )
                for each in summary.get("orders", [])
            ],
            "columns": [(label, used[field]) for field, label in LABELS.items() if field in used],
            "unused": [name for name in subject.header if name and name not in used.values()],
        }

    def upload_view(self, request: HttpRequest) -> HttpResponse:
        require(request, IMPORT)
        try:
            file = forms.FileField().clean(request.FILES.get("file"))
            require_size(file.size)
            upload = uploads.upload_orders(
                file_name=file.name, data=file.read(), actor=staff(request)
            )
        except forms.ValidationError as error:
            messages.error(request, error.messages[0])
        except ShopError as error:
            messages.error(request, str(error))
        else:
            return self.after_operation(upload)
        return redirect(self.url_name("changelist"))

    def columns_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, IMPORT)
        upload = self.subject(request, object_id)
        form = MappingForm(request.POST or None, upload=upload)
        if upload.status in WAITING and not form.is_valid():
            title = _("Map the columns")
            return self.render(request, "columns", title=title, original=upload, form=form)
        if form.is_valid():
            try:
                uploads.map_columns(upload=upload, profile=form.profile())
            except ShopError as error:
                messages.error(request, str(error))
        return self.after_operation(upload)

    def progress_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        upload = self.subject(request, object_id)
        return JsonResponse({"running": upload.is_running, "percent": upload.percent})

    def remarks_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        remarks = _remarks(self.subject(request, object_id))
        rows = [(each["row"], each["refused"], each["message"]) for each in remarks]
        return download("rows.csv", "text/csv", csv_lines(["row", "refused", "message"], rows))


def _remarks(upload: OrderImport) -> list[dict[str, Any]]:
    return [
        remark | {"refused": kind == "errors"}
        for kind in ("errors", "warnings")
        for remark in upload.summary.get(kind, [])
    ]
