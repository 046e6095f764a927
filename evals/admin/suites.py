from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from evals.admin.runs import finished_runs, trend
from evals.models import Suite
from evals.suites import MAX_NAME_LENGTH, export_tasks, import_tasks
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation
from tools.admin.paging import Tab
from tools.admin.views import bound, download, require, submit


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("File"), help_text=_("JSON Lines: one task on each line. One bad line refuses all.")
    )
    suite_name = forms.CharField(
        label=_("Suite"),
        help_text=_("A new name makes a new suite. A task replaces the one with the same id."),
        max_length=MAX_NAME_LENGTH,
    )


@admin.register(Suite)
class SuiteAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["name"], empty=_("Import or add golden tasks to make a suite."))]
    operations = [
        Operation(
            "delete",
            _("Delete"),
            lambda suite, actor: Suite.objects.filter(pk=suite.pk).delete(),
            "evals.delete_suite",
            lambda suite: True,
            done=_("Deleted."),
            explanation=_("Its tasks are deleted with it. Its reports are kept."),
            tone="danger",
        )
    ]
    subject_argument = "suite"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("import/", self.import_view, "import"),
            self.route("<object_id>/export/", self.export_view, "export"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Suite]:
        return Suite.objects.annotate(
            ready=Count("tasks", filter=Q(tasks__is_draft=False)),
            drafts=Count("tasks", filter=Q(tasks__is_draft=True)),
        )

    def page_context(self, request: HttpRequest, subject: Suite) -> dict[str, Any]:
        runs = finished_runs(subject.name) if request.user.has_perm("evals.view_run") else []
        return {"suite": subject, "runs": runs, "trend": trend(runs)}

    def after_operation(self, subject: Suite) -> HttpResponse:
        return redirect(self.url_name("changelist"))

    def import_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "evals.add_task", "evals.change_task")

        def act(**given: Any) -> HttpResponse:
            tasks = import_tasks(**given)
            messages.success(request, _("Tasks imported: %(count)d.") % {"count": len(tasks)})
            return redirect(self.url_name("change"), tasks[0].suite_id)

        form = bound(ImportForm, request, suite_name=request.GET.get("suite", ""))
        return submit(form, act) or self.render(
            request, "import", title=_("Import tasks"), form=form
        )

    def export_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "evals.view_task")
        suite = self.subject(request, object_id)
        lines = export_tasks(suite.tasks.order_by("name"))
        return download(f"{suite.name}.jsonl", "application/jsonl", lines)
