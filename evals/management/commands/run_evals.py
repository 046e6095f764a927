import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from conversations.models import Release
from conversations.rollouts import live_release
from evals import reports, runner
from evals.metrics import METRICS
from evals.models import Run, RunStatus, Verdict
from evals.promotion import shortfalls
from evals.suites import find_suite
from tools.management.base import COMMAND_LINE, ShopCommand

LINES_IN_A_LOG = 10


class Command(ShopCommand):
    help = "Run a suite of golden tasks here, with no server, and store the report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--suite", help="needed if there are several")
        parser.add_argument("--release", help="such as r3; default: the live one")
        parser.add_argument("--repeat", type=int, default=1, metavar="K", help="tries at each task")
        parser.add_argument(
            "--fail-under",
            type=float,
            metavar="RATE",
            help="exit non-zero below this success rate, from 0 to 1, or on any error",
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")

    def handle(self, *, fail_under: float | None, **options: Any) -> None:
        if fail_under is not None and not 0 <= fail_under <= 1:
            raise CommandError("--fail-under takes a rate from 0 to 1, such as 0.9.")
        run = runner.create_run(
            suite=find_suite(options["suite"]),
            release=self.find_release(options["release"]),
            repeat=options["repeat"],
            actor=COMMAND_LINE,
        )
        try:
            while runner.advance(run):
                self.show_progress(**runner.progress(run))
        except KeyboardInterrupt:
            runner.cancel_run(run=run, actor=COMMAND_LINE)
        run.refresh_from_db()
        if run.status != RunStatus.FINISHED:
            cause = run.cancelled_because or "A worker has taken it over."
            raise CommandError(f"Run {run} did not finish here. {cause}")

        if options["json"]:
            self.stdout.write(json.dumps(reports.headline(run), ensure_ascii=False))
        else:
            self.show_report(run)
        if fail_under is not None and (found := shortfalls(run, fail_under)):
            raise CommandError(" ".join(found))

    def find_release(self, name: str | None) -> Release:
        if name is None:
            return live_release()
        number = name.removeprefix("r")
        if release := number.isdecimal() and Release.objects.filter(pk=int(number)).first():
            return release
        raise CommandError(f"There is no release {name}.")

    def show_progress(self, done: int, total: int) -> None:
        """On standard error, which leaves standard output to the report."""
        in_place = self.stderr.isatty()
        if in_place or done == total or done % max(total // LINES_IN_A_LOG, 1) == 0:
            ending = "\r" if in_place and done < total else "\n"
            self.stderr.write(f"{done}/{total} attempts", style_func=str, ending=ending)

    def show_report(self, run: Run) -> None:
        for attempt in reports.attempts_of(run).exclude(verdict=Verdict.PASSED):
            self.stdout.write(f"{attempt.verdict.upper()} {attempt.name}")
            for check in attempt.checks:
                if not check["ok"]:
                    expected, actual = (
                        json.dumps(check[side], ensure_ascii=False)
                        for side in ("expected", "actual")
                    )
                    self.stdout.write(f"  {check['name']}: expected {expected}, got {actual}")
        self.stdout.write(f"Run {run}: {run.suite_name} on {run.release}")
        for metric in METRICS:
            self.stdout.write(f"  {metric.label:<22}{metric.of(run.summary)}")
