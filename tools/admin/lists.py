"""A list with tabs, a search and filters, in place of the admin's own."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.views.decorators.http import require_safe
from unfold.admin import ModelAdmin

from tools.admin.paging import Tab, matching, page_of, queue_size, whole_number

MAX_TERM_LENGTH = 200


class FilterForm(forms.Form):
    """A field's value is matched against the column of its name, unless `condition` says more."""

    def condition(self, name: str, value: Any) -> Q:
        return Q(**{name: value})


class ListAdmin(ModelAdmin):
    """Drawn by `admin/APP/MODEL/list.html`, which extends `admin/desk/list.html`."""

    tabs: ClassVar[Sequence[Tab]] = ()
    filter_form: ClassVar[type[FilterForm]] = FilterForm

    def list_rows(self, request: HttpRequest) -> QuerySet[Any]:
        return self.get_queryset(request)

    def searches(self, term: str) -> Iterable[Q]:
        """The ways in which a term can name a record. Each needs an index."""
        return ()

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        return {}

    def waiting(self, request: HttpRequest) -> int:
        """How many records need somebody, for the sidebar."""
        queues = (tab.where for tab in self.tabs if tab.is_queue and not tab.waits_for_others)
        return sum(queue_size(self.get_queryset(request).filter(queue)) for queue in queues)

    def get_urls(self) -> list[URLPattern]:
        return [self.list_route(), *super().get_urls()]

    def list_route(self) -> URLPattern:
        return self.route("", require_safe(self.list_view), "changelist")

    def route(self, pattern: str, view: Callable[..., Any], name: str) -> URLPattern:
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if not self.has_view_permission(request):
                raise PermissionDenied
            return view(request, **kwargs)

        name = self.url_name(name).removeprefix("admin:")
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
            **self.list_context(request, tab, page.rows),
        )
