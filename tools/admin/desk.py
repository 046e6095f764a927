"""The base of the pages for records that only services may change."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from tools import audit
from tools.admin.lists import ListAdmin
from tools.admin.operations import Operation, staff
from tools.admin.paging import PAGE_SIZE, Tab
from tools.admin.panels import PANELS
from tools.admin.views import require
from tools.errors import Conflict, ShopError
from tools.models import Shop

REVEAL = "tools.reveal_details"


class Stale(Conflict):
    """The button was pressed on a page that no longer shows how things stand."""


class DeskAdmin(ListAdmin):
    """Adds a page with buttons: `admin/APP/MODEL/page.html`, extending `admin/desk/page.html`."""

    operations: ClassVar[Sequence[Operation]] = ()
    # The name under which the operations' services take the record.
    subject_argument: ClassVar[str]

    def page_context(self, request: HttpRequest, subject: Any) -> dict[str, Any]:
        return {}

    def stamp(self, subject: Any) -> str:
        """What staff saw. An operation is refused if it has changed since."""
        return ""

    def locked(self, subject: Any) -> AbstractContextManager[Any]:
        return transaction.atomic()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [
            self.list_route(),
            self.route("bulk/<slug:name>/", require_POST(self.bulk_view), "bulk"),
            self.route("<object_id>/change/", require_safe(self.page_view), "change"),
            self.route("<object_id>/reveal/", require_POST(self.reveal_view), "reveal"),
            self.route("<object_id>/do/<slug:name>/", require_POST(self.operate_view), "operate"),
        ]

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        for row in rows:
            row.stamp = self.stamp(row)
        bulk = (each for each in self._allowed(request) if each.name in tab.bulk)
        return {"controls": [each.control() for each in bulk]}

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._page(request, self.subject(request, object_id))

    def reveal_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, REVEAL)
        subject = self.subject(request, object_id)
        shown = {self.opts.model_name: str(subject)}
        audit.record(Shop.live(), "revealed", actor=staff(request), **shown)
        return self._page(request, subject, revealed=True)

    def operate_view(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        operation, subject = self._operation(request, name), self.subject(request, object_id)
        control = operation.control(subject, request.POST)
        form, seen = control["form"], request.POST.get("seen", "")
        try:
            self._require_current(operation, subject, seen)
            if form.is_valid():
                self._perform(request, operation, subject, seen, form)
                messages.success(request, f"{subject}: {operation.done}")
                return self.after_operation(subject)
        except ShopError as error:
            if isinstance(error, Stale) or not form.fields:
                messages.error(request, str(error))
                return self.after_operation(subject)
            form.add_error(None, str(error))
        return self._page(request, subject, refused=control)

    def after_operation(self, subject: Any) -> HttpResponse:
        return redirect(self.url_name("change"), subject.pk)

    def bulk_view(self, request: HttpRequest, name: str) -> HttpResponse:
        operation = self._operation(request, name)
        tab = next((tab for tab in self.tabs if tab.name == request.POST.get("tab")), None)
        if tab is None or name not in tab.bulk:
            raise Http404
        back = redirect(self.url_name("changelist"))
        back["Location"] += f"?tab={tab.name}"
        form = operation.form(request.POST)
        if not form.is_valid():
            for field in form:
                for problem in field.errors:
                    messages.error(request, f"{field.label}: {problem}")
            return back
        done = []
        for row in request.POST.getlist("row")[:PAGE_SIZE]:
            object_id, _space, seen = row.partition(" ")
            subject = self.subject(request, object_id)
            try:
                self._perform(request, operation, subject, seen, form)
            except ShopError as error:
                messages.error(request, f"{subject}: {error}")
            else:
                done.append(str(subject))
        if done:
            messages.success(request, f"{', '.join(done)}: {operation.done}")
        return back

    def subject(self, request: HttpRequest, object_id: str) -> Any:
        if "\0" in object_id or (subject := self.get_object(request, object_id)) is None:
            raise Http404
        return subject

    def _page(
        self,
        request: HttpRequest,
        subject: Any,
        *,
        revealed: bool = False,
        refused: dict[str, Any] | None = None,
    ) -> HttpResponse:
        controls = [
            refused if refused and refused["operation"] is each else each.control(subject)
            for each in self._allowed(request)
            if each.offered(subject)
        ]
        return self.render(
            request,
            "page",
            title=f"{capfirst(self.opts.verbose_name)} {subject}",
            original=subject,
            stamp=self.stamp(subject),
            controls=controls,
            revealed=revealed,
            panels=PANELS,
            **self.page_context(request, subject),
        )

    def _allowed(self, request: HttpRequest) -> list[Operation]:
        return [each for each in self.operations if request.user.has_perm(each.permission)]

    def _operation(self, request: HttpRequest, name: str) -> Operation:
        operation = next((each for each in self.operations if each.name == name), None)
        if operation is None:
            raise Http404
        require(request, operation.permission)
        return operation

    def _perform(
        self, request: HttpRequest, operation: Operation, subject: Any, seen: str, form: forms.Form
    ) -> None:
        with self.locked(subject):
            self._require_current(operation, subject, seen)
            about = {self.subject_argument: subject}
            operation.service(actor=staff(request), **about, **form.cleaned_data)

    def _require_current(self, operation: Operation, subject: Any, seen: str) -> None:
        if self.stamp(subject) != seen:
            raise Stale(_("It changed while your page was open, so nothing was done."))
        if not operation.offered(subject):
            raise Stale(_("This no longer applies, so nothing was done."))
