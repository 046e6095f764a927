"""The base of the pages for records that only services may change."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from unfold.admin import ModelAdmin

from tools import audit
from tools.admin.listing import PAGE_SIZE, Tab, matching, page_of, queue_size, whole_number
from tools.admin.operations import Operation, staff
from tools.admin.panels import PANELS
from tools.errors import Conflict, ShopError
from tools.models import Shop

REVEAL = "tools.reveal_details"
MAX_TERM_LENGTH = 200


class FilterForm(forms.Form):
    """A field's value is matched against the column of its name, unless `condition` says more."""

    def condition(self, name: str, value: Any) -> Q:
        return Q(**{name: value})


class DeskAdmin(ModelAdmin):
    """A list and a page, drawn by `admin/APP/MODEL/list.html` and `page.html`."""

    tabs: ClassVar[Sequence[Tab]]
    filter_form: ClassVar[type[FilterForm]] = FilterForm
    operations: ClassVar[Sequence[Operation]] = ()
    # The name under which the operations' services take the record.
    subject_argument: ClassVar[str]

    def list_rows(self, request: HttpRequest) -> QuerySet[Any]:
        return self.get_queryset(request)

    def searches(self, term: str) -> Iterable[Q]:
        """The ways in which a term can name a record. Each needs an index."""
        return ()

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
            self.route("", require_safe(self.list_view), "changelist"),
            self.route("bulk/<slug:name>/", require_POST(self.bulk_view), "bulk"),
            self.route("<object_id>/change/", require_safe(self.page_view), "change"),
            self.route("<object_id>/reveal/", require_POST(self.reveal_view), "reveal"),
            self.route("<object_id>/do/<slug:name>/", require_POST(self.operate_view), "operate"),
        ]

    def route(self, pattern: str, view: Callable[..., Any], name: str) -> URLPattern:
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if not self.has_view_permission(request):
                raise PermissionDenied
            return view(request, **kwargs)

        name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(guarded), name=name)

    def url_name(self, name: str) -> str:
        return f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}"

    def render(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        request.current_app = self.admin_site.name
        frame = self.admin_site.each_context(request) | {
            "opts": self.opts,
            "title": capfirst(self.opts.verbose_name_plural),
        }
        name = f"admin/{self.opts.app_label}/{self.opts.model_name}/{template}.html"
        return TemplateResponse(request, name, frame | context)

    def list_view(self, request: HttpRequest) -> HttpResponse:
        term = request.GET.get("q", "").replace("\0", "").strip()[:MAX_TERM_LENGTH]
        # A search looks in the last tab, which holds everything.
        usual = self.tabs[-1] if term else self.tabs[0]
        tab = next((tab for tab in self.tabs if tab.name == request.GET.get("tab")), usual)
        filters = self.filter_form(request.GET)
        filters.full_clean()
        chosen = [filters.condition(*each) for each in filters.cleaned_data.items() if each[1]]
        if term:
            chosen.append(matching(self.model, self.searches(term)))
        rows = self.list_rows(request).filter(tab.where, *chosen).order_by(*tab.ordering)
        page = page_of(rows, whole_number(request.GET.get("page", "")) or 1)
        for row in page.rows:
            row.stamp = self.stamp(row)
        everything = self.get_queryset(request)
        return self.render(
            request,
            "list",
            tabs=[
                (each, each.is_queue and queue_size(everything.filter(each.where)))
                for each in self.tabs
            ],
            tab=tab,
            term=term,
            search_hint=self.search_help_text,
            filters=filters,
            narrowed=bool(chosen),
            page=page,
            controls=[each.control() for each in self._allowed(request) if each.name in tab.bulk],
        )

    def page_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._page(request, self.subject(request, object_id))

    def reveal_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not request.user.has_perm(REVEAL):
            raise PermissionDenied
        subject = self.subject(request, object_id)
        shown = {self.opts.model_name: str(subject.pk)}
        audit.record(Shop.live(), "revealed", actor=staff(request), **shown)
        return self._page(request, subject, revealed=True)

    def operate_view(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        operation, subject = self._operation(request, name), self.subject(request, object_id)
        control = operation.control(subject, request.POST)
        form = control["form"]
        try:
            self._require_unchanged(subject, request.POST.get("seen", ""))
            if not form.is_valid():
                return self._page(request, subject, refused=control)
            self._perform(request, operation, subject, request.POST.get("seen", ""), form)
        except ShopError as error:
            if form.fields and self.stamp(subject) == request.POST.get("seen", ""):
                form.add_error(None, str(error))
                return self._page(request, subject, refused=control)
            messages.error(request, str(error))
        else:
            messages.success(request, f"{subject}: {operation.done}")
        return self.after_operation(subject)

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
            if each.offered(subject) or (refused and refused["operation"] is each)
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
        if not request.user.has_perm(operation.permission):
            raise PermissionDenied
        return operation

    def _perform(
        self, request: HttpRequest, operation: Operation, subject: Any, seen: str, form: forms.Form
    ) -> None:
        with self.locked(subject):
            self._require_unchanged(subject, seen)
            about = {self.subject_argument: subject}
            operation.service(actor=staff(request), **about, **form.cleaned_data)

    def _require_unchanged(self, subject: Any, seen: str) -> None:
        if self.stamp(subject) != seen:
            raise Conflict(
                _("It changed while your page was open, so nothing was done. Look at it again.")
            )
