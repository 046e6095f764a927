from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from conversations.models import Session
from evals.admin.task_form import TaskForm
from evals.drafting import draft_task
from evals.models import Suite, Task
from evals.suites import save_task
from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.operations import Operation
from tools.admin.paging import Tab, whole_number
from tools.admin.views import bound, require, submit
from tools.errors import ShopError

DELETE = Operation(
    "delete",
    _("Delete"),
    lambda task, actor: Task.objects.filter(pk=task.pk).delete(),
    "evals.delete_task",
    lambda task: True,
    done=_("Deleted."),
    explanation=_("Reports keep their own copy of it."),
    tone="danger",
)


class TaskFilters(FilterForm):
    suite = forms.ModelChoiceField(
        Suite.objects.order_by("name"), label=_("Suite"), empty_label=_("Suite"), required=False
    )


@admin.register(Task)
class TaskAdmin(DeskAdmin):
    tabs = [
        Tab(
            "ready",
            _("Ready"),
            ["name"],
            _("There are no golden tasks yet."),
            Q(is_draft=False),
            bulk=["delete"],
        ),
        Tab(
            "drafts",
            _("Drafts"),
            ["-pk"],
            _("A session's page can make it a draft task."),
            Q(is_draft=True),
            bulk=["delete"],
        ),
        Tab("all", _("All"), ["name"], _("There are no golden tasks yet."), bulk=["delete"]),
    ]
    filter_form = TaskFilters
    operations = [DELETE]
    subject_argument = "task"
    search_help_text = _("Task id or tag")

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("add/", self.edit_view, "add"),
            self.route("from/<slug:key>/", require_POST(self.draft_view), "draft"),
            self.route("<object_id>/change/", self.edit_view, "change"),
            *super().get_urls(),
        ]

    def list_rows(self, request: HttpRequest) -> QuerySet[Task]:
        return Task.objects.select_related("suite")

    def searches(self, term: str) -> Iterable[Q]:
        return Q(name__icontains=term), Q(content__tags__icontains=f'"{term}"')

    def after_operation(self, subject: Task) -> HttpResponse:
        return redirect(self.url_name("changelist"))

    def draft_view(self, request: HttpRequest, key: str) -> HttpResponse:
        require(request, "evals.add_task", "conversations.view_session")
        session = get_object_or_404(Session.objects, pk=key)
        try:
            task = draft_task(session=session, until=whole_number(request.POST.get("until", "")))
        except ShopError as error:
            messages.error(request, str(error))
            return redirect("admin:conversations_session_change", key)
        messages.info(request, _("This draft expects what the agent did. Correct what was wrong."))
        return redirect(self.url_name("change"), task.pk)

    def edit_view(self, request: HttpRequest, object_id: str | None = None) -> HttpResponse:
        task = self.subject(request, object_id) if object_id else Task()
        permission = "evals.change_task" if task.pk else "evals.add_task"
        if request.method == "POST" or not task.pk:
            require(request, permission)

        def act(suite_name: str, **fields: Any) -> HttpResponse:
            save_task(task=task, suite_name=suite_name, fields=fields)
            messages.success(request, f"{task}: {_('Saved.')}")
            return redirect(self.url_name("change"), task.pk)

        if task.pk:
            form = bound(
                TaskForm, request, suite_name=task.suite.name, **TaskForm.initial_from(task.content)
            )
        else:
            form = bound(TaskForm, request, suite_name=request.GET.get("suite", ""))
        may_delete = task.pk and request.user.has_perm(DELETE.permission)
        return submit(form, act) or self.render(
            request,
            "page",
            title=task.name if task.pk else _("New task"),
            original=task if task.pk else None,
            form=form,
            may_save=request.user.has_perm(permission),
            deletion=may_delete and DELETE.control(task),
        )
