"""Starting a run, watching it, and reading and comparing reports."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.translation import gettext_lazy as _

from conversations.models import Release, Trace, Turn
from conversations.rollouts import current_rollout
from evals import reports, runner
from evals.comparison import compare
from evals.metrics import METRICS, percent
from evals.models import Run, RunStatus, Suite, Verdict
from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.operations import Operation, staff, while_in
from tools.admin.paging import Tab
from tools.admin.views import bound, download, require, submit
from tools.charts import Chart, Series

TREND_RUNS = 30
SHOWN_FAILURES = 200
HEADLINE = ("success_rate", "pass_k", "failed", "errors")


def finished_runs(suite_name: str) -> list[Run]:
    """The latest first."""
    runs = Run.objects.filter(suite_name=suite_name, status=RunStatus.FINISHED)
    return list(runs.select_related("release").order_by("-pk")[:TREND_RUNS])


def trend(latest_first: Sequence[Run]) -> Chart:
    runs = latest_first[::-1]
    return Chart(
        "line",
        str(_("Trend")),
        labels=[f"{run} r{run.release_id}" for run in runs],
        series=[
            Series("pass^k", [run.summary["pass_k"] for run in runs], "warn"),
            Series(str(_("Success rate")), [run.summary["success_rate"] for run in runs]),
        ],
        format=percent,
        top=1,
        links=[reverse("admin:evals_run_change", args=[run.pk]) for run in runs],
    )


class RunForm(forms.Form):
    suite = forms.ModelChoiceField(
        Suite.objects.filter(tasks__is_draft=False).distinct().order_by("name"),
        label=_("Suite"),
        empty_label=None,
    )
    release = forms.ModelChoiceField(
        Release.objects.order_by("-pk"), label=_("Release"), empty_label=None
    )
    repeat = forms.IntegerField(
        label=_("Tries at each task"),
        help_text=_("A model's answers vary. Three tries show which tasks pass only by luck."),
        min_value=1,
        max_value=runner.MAX_REPEAT,
        initial=1,
    )


def _suite_names() -> list[tuple[str, Any]]:
    names = Run.objects.order_by("suite_name").values_list("suite_name", flat=True).distinct()
    return [("", _("Suite")), *((name, name) for name in names)]


class RunFilters(FilterForm):
    suite_name = forms.ChoiceField(label=_("Suite"), choices=_suite_names, required=False)


@admin.register(Run)
class RunAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-pk"], empty=_("No suite has been run yet."))]
    filter_form = RunFilters
    operations = [
        Operation(
            "cancel",
            _("Cancel the run"),
            runner.cancel_run,
            "evals.add_run",
            while_in(RunStatus.RUNNING),
            done=_("Cancelled."),
            tone="danger",
        )
    ]
    subject_argument = "run"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("add/", self.start_view, "add"),
            self.route("<object_id>/progress/", self.progress_view, "progress"),
            self.route("<object_id>/compare/", self.compare_view, "compare"),
            self.route("<object_id>/report.<slug:suffix>", self.export_view, "export"),
            self.route("<object_id>/attempts/<int:attempt_id>/", self.attempt_view, "attempt"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.select_related("release")

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Run]) -> dict[str, Any]:
        suite_name = rows[0].suite_name if rows else ""
        return {"trend": trend(finished_runs(suite_name)), "trend_of": suite_name}

    def page_context(self, request: HttpRequest, subject: Run) -> dict[str, Any]:
        attempts = reports.attempts_of(subject)
        failures = attempts.exclude(verdict=Verdict.PASSED)
        others = [run for run in finished_runs(subject.suite_name) if run != subject]
        return {
            "run": subject,
            "progress": runner.progress(subject),
            "headline": [metric for metric in METRICS if metric.name in HEADLINE],
            "metrics": [metric for metric in METRICS if metric.name not in HEADLINE],
            "every_metric": METRICS,
            "by_tag": sorted(subject.summary.get("by_tag", {}).items()),
            "failures": failures.select_related("task")[:SHOWN_FAILURES],
            "more_failures": failures.count() > SHOWN_FAILURES,
            "passes": attempts.filter(verdict=Verdict.PASSED, number=1).values("pk", "name"),
            "others": others,
        }

    def start_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "evals.add_run")

        def act(**given: Any) -> HttpResponse:
            run = runner.start_run(actor=staff(request), **given)
            return redirect(self.url_name("change"), run.pk)

        release = request.GET.get("release") or current_rollout().live_id
        form = bound(RunForm, request, release=release, suite=request.GET.get("suite"))
        return submit(form, act) or self.render(request, "start", title=_("Run a suite"), form=form)

    def progress_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        run = self.subject(request, object_id)
        return JsonResponse({"running": run.status == RunStatus.RUNNING, **runner.progress(run)})

    def compare_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        before = self._report(request, request.GET.get("with", ""))
        after = self._report(request, object_id)
        return self.render(
            request,
            "compare",
            title=_("Run %(after)s compared with %(before)s") % {"before": before, "after": after},
            before=before,
            after=after,
            sides=[before, after],
            comparison=compare(before=before, after=after),
            metrics=METRICS,
        )

    def export_view(self, request: HttpRequest, object_id: str, suffix: str) -> HttpResponse:
        run = self._report(request, object_id)
        name = f"eval-run-{run.pk}.{suffix}"
        if suffix == "csv":
            return download(name, "text/csv", reports.as_csv(run))
        if suffix == "json":
            report = json.dumps(reports.as_json(run), ensure_ascii=False, indent=2)
            return download(name, "application/json", [report])
        raise Http404

    def attempt_view(self, request: HttpRequest, object_id: str, attempt_id: int) -> HttpResponse:
        run = self.subject(request, object_id)
        attempt = get_object_or_404(run.attempts.exclude(verdict=""), pk=attempt_id)
        turns = [Trace(turn=Turn(), steps=steps).turn for steps in attempt.traces]
        return self.render(
            request, "attempt", title=attempt.name, run=run, attempt=attempt, turns=turns
        )

    def _report(self, request: HttpRequest, object_id: str) -> Run:
        run: Run = self.subject(request, object_id)
        if run.status != RunStatus.FINISHED:
            raise Http404
        return run
