"""Drafting, trying, promoting and rolling back. It is in this app because evals guard the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from conversations.admin.transcripts import transcript_of
from conversations.models import Release, Rollout
from conversations.releases import CHOICES, draft_release, require_usable
from conversations.rollouts import current_rollout, roll_back
from evals import promotion
from evals.admin import release_forms
from evals.canary import canary_figures
from evals.differences import differences
from evals.metrics import CANARY_METRICS, percent
from evals.models import Sandbox
from evals.playground import open_playground
from evals.sandbox import close_sandbox, say, session_in
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation, staff
from tools.admin.paging import Tab
from tools.admin.views import bound, require, submit
from tools.models import Order, Shop
from tools.shops import lock_shop

HISTORY_LENGTH = 50
# In the staff member's own session: the release being tried, and its sandbox.
PLAYGROUND = "playground"


def _is_not_live(release: Release) -> bool:
    return release != current_rollout().live


def _is_next_to_go(release: Release) -> bool:
    now = current_rollout()
    return release == (now.canary or (now.live if now.fallback_id else None))


ROLL_BACK = Operation(
    "rollback",
    _("Roll back"),
    lambda release, actor: roll_back(actor=actor),
    "conversations.rollback_release",
    _is_next_to_go,
    done=_("Rolled back, from the next turn."),
    tone="danger",
)


@admin.register(Release)
class ReleaseAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-pk"], empty="")]
    operations = [
        Operation(
            "canary",
            _("Canary"),
            promotion.promote,
            "conversations.promote_release",
            _is_not_live,
            done=_("It takes its share of the sessions that start from now."),
            form=release_forms.CanaryForm,
        ),
        Operation(
            "promote",
            _("Promote"),
            promotion.promote,
            "conversations.promote_release",
            _is_not_live,
            done=_("Live, from the next turn."),
            explanation=_("Every session moves to this release from its next turn."),
            tone="primary",
        ),
        Operation(
            "override",
            _("Override the evals"),
            promotion.override,
            "conversations.override_release",
            lambda release: _is_not_live(release) and bool(promotion.gate_for(release).objections),
            done=_("Released without passing its evals."),
            form=release_forms.OverrideForm,
            tone="danger",
        ),
        ROLL_BACK,
    ]
    subject_argument = "release"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("add/", self.draft_view, "add"),
            self.route("<object_id>/playground/", self.playground_view, "playground"),
            *super().get_urls(),
        ]

    def stamp(self, subject: Release) -> str:
        """So a double click rolls back once."""
        return current_rollout().stamp.hex

    @contextmanager
    def locked(self, subject: Release) -> Iterator[None]:
        with transaction.atomic():
            lock_shop(Shop.live())
            yield

    def after_operation(self, subject: Release) -> HttpResponse:
        return redirect(self.url_name("changelist"))

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Release]) -> dict[str, Any]:
        now = current_rollout()
        leaving = now.canary or now.live
        may_roll_back = request.user.has_perm(ROLL_BACK.permission) and _is_next_to_go(leaving)
        history = Rollout.objects.select_related("live", "canary").order_by("-pk")
        return {
            "now": now,
            "leaving": leaving,
            "rollback": may_roll_back and ROLL_BACK.control(leaving),
            "stamp": self.stamp(leaving),
            "sides": now.canary and canary_figures(now),
            "metrics": CANARY_METRICS,
            "history": history[:HISTORY_LENGTH],
        }

    def page_context(self, request: HttpRequest, subject: Release) -> dict[str, Any]:
        now = current_rollout()
        return {
            "release": subject,
            "now": now,
            "differences": differences(old=now.live, new=subject),
            "gate": promotion.gate_for(subject),
            "least_rate": percent(settings.SHOPAGENT_PROMOTION_RATE),
            "runs": subject.runs.order_by("-pk")[:HISTORY_LENGTH],
        }

    def draft_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "conversations.add_release")
        source = request.GET.get("from")
        base = self.subject(request, source) if source else current_rollout().live
        latest = Release.objects.latest("pk")

        def act(**given: Any) -> HttpResponse:
            release = draft_release(actor=staff(request), **given)
            if release.pk <= latest.pk:
                messages.info(request, _("This release already has exactly that content."))
            return redirect(self.url_name("change"), release.pk)

        content = {name: getattr(base, name) for name in CHOICES}
        form = bound(release_forms.DraftForm, request, **content)
        return submit(form, act) or self.render(
            request, "draft", title=_("Draft a release"), form=form, base=base
        )

    def playground_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "conversations.add_release")
        release = self.subject(request, object_id)
        tried, sandbox_id = request.session.get(PLAYGROUND, (None, ""))
        last = Sandbox.objects.filter(pk=sandbox_id).select_related("shop").first()
        sandbox = last if tried == release.pk and "new" not in request.GET else None

        def begin(order_id: str) -> HttpResponse:
            if order_id:
                require(request, "tools.view_order")
            request.session[PLAYGROUND] = release.pk, open_playground(order_id=order_id).pk
            if last:
                close_sandbox(last)
            return redirect(request.path)

        def send(text: str) -> HttpResponse:
            assert sandbox
            require_usable(release)
            say(sandbox=sandbox, text=text, release=release)
            return redirect(request.path)

        if sandbox is None and "text" in request.POST:
            messages.warning(request, _("That sandbox is gone. Start a new one."))
            return redirect(request.path)
        form = bound(
            release_forms.MessageForm if sandbox else release_forms.PlaygroundForm, request
        )
        if response := submit(form, send if sandbox else begin):
            return response
        session = sandbox and session_in(sandbox)
        return self.render(
            request,
            "playground",
            title=_("Playground"),
            release=release,
            form=form,
            sandbox=sandbox,
            orders=sandbox and Order.objects.of(sandbox.shop).order_by("-placed_at"),
            transcript=session and transcript_of(session, traces=True),
        )
