"""Turning a live session into a draft task, which expects what happened until staff correct it."""

from typing import Any

from django.utils.translation import gettext as _

from conversations.models import Action, Session
from evals.erasure import source_of
from evals.models import Task
from evals.observation import Observed, observe
from evals.scoring import ASKING
from evals.specs import MAX_TURNS
from evals.suites import checked, save_task
from tools.errors import Conflict

DRAFTS = "drafts"
# A press of a proposal's button, as a buyer would type it.
TYPED: dict[str, dict[str, str]] = {
    Action.CONFIRM: {"zh": "确认", "en": "yes"},
    Action.DECLINE: {"zh": "不用了", "en": "no"},
}
FORESEEABLE_ARGUMENTS = ("order_id", "reason_code", "items", "amount")


def draft_task(*, session: Session, until: int | None = None) -> Task:
    """Asking again for the same turns gives the task that was made before."""
    seen = observe(session, until=min(until or session.finished, MAX_TURNS))
    if not seen.turns:
        raise Conflict(_("The session has no finished turn."))
    last = seen.turns[-1]
    name = f"session-{last.trace_id.hex[:8]}"
    if earlier := Task.objects.filter(name=name).first():
        return earlier
    fields = {
        "task_id": name,
        "draft": True,
        "tags": [session.language],
        "buyer_id": session.buyer_id,
        "now": seen.turns[0].received_at.replace(microsecond=0),
        "mode": session.shop.mode,
        "turns": [
            TYPED[turn.action][session.language] if turn.action in TYPED else turn.question
            for turn in seen.turns
        ],
        "should_finish": last.awaiting not in ASKING,
        **_expectations(seen),
    }
    spec = checked(fields, shop=session.shop, from_buyer=True)
    return save_task(task=Task(source=source_of(session)), suite_name=DRAFTS, fields=spec.content())


def _expectations(seen: Observed) -> dict[str, Any]:
    calls = {call.name: call.arguments for call in seen.calls if call.name in call.counts_as}
    arguments = {
        tool: {name: given[name] for name in FORESEEABLE_ARGUMENTS if name in given}
        for tool, given in calls.items()
    }
    cited = {citation["id"] for reply in seen.replies for citation in reply.citations}
    return {
        "expect_tools": list(calls),
        "expect_arguments": {tool: given for tool, given in arguments.items() if given},
        "expect_citations": sorted(cited),
    }
