"""What a new installation still lacks."""

from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Session
from policies.versions import current_version
from tools.models import Order


@dataclass(frozen=True)
class Step:
    title: str
    advice: str
    done: bool
    # The name of the page on which it is done.
    page: str
    optional: bool = False


def checklist() -> list[Step]:
    """Empty once every step that is needed is done."""
    steps = [
        Step(
            _("Publish your policies"),
            _("The agent quotes them, and refunds follow their rules."),
            done=current_version(timezone.now()).has_text,
            page="admin:policies_policyversion_changelist",
        ),
        Step(
            _("Bring in your orders"),
            _("Upload an export from your shop, or send them through the API."),
            done=Order.objects.exists(),
            page="admin:tools_orderimport_changelist",
        ),
        Step(
            _("Add the chat widget"),
            _("Paste one line into your shop's pages, then say hello."),
            done=Session.objects.exists(),
            page="admin:conversations_widgetsettings_changelist",
        ),
        Step(
            _("Connect a model"),
            _("Without one, the built-in engine answers."),
            done=bool(settings.AGENT_MODEL),
            page="admin:conversations_tokencount_changelist",
            optional=True,
        ),
    ]
    return [] if all(step.done or step.optional for step in steps) else steps
