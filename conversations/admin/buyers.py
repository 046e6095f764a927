"""What the agent remembers of each buyer, and the button that erases it."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from conversations.memory import forget_buyer
from conversations.memory.profile import Profile
from conversations.memory.recall import MOST_OPEN, open_refunds, open_tickets
from conversations.models import Buyer, Session
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation
from tools.admin.paging import Tab
from tools.models import Actor

LANGUAGES = {"zh": "简体中文", "en": "English"}


def _forget(*, buyer: Buyer, actor: Actor) -> None:
    forget_buyer(shop=buyer.shop, buyer_id=buyer.buyer_id, actor=actor)


@admin.register(Buyer)
class BuyerAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-last_seen_at"], empty=_("The agent remembers no buyer yet."))]
    operations = [
        Operation(
            "forget",
            _("Erase memory"),
            _forget,
            "conversations.forget_buyer",
            lambda buyer: True,
            done=_("Memory erased."),
            explanation=_(
                "The agent forgets all that is on this page, and does not learn it again from old"
                " conversations. Transcripts, refunds and tickets stay. This cannot be undone."
            ),
            tone="danger",
        )
    ]
    subject_argument = "buyer"
    search_help_text = _("Buyer id")

    def searches(self, term: str) -> Iterable[Q]:
        return [Q(buyer_id=term)]

    def after_operation(self, subject: Buyer) -> HttpResponse:
        return redirect(self.url_name("changelist"))

    def page_context(self, request: HttpRequest, subject: Buyer) -> dict[str, Any]:
        profile, whose = (
            Profile.model_validate(subject.profile),
            (subject.shop_id, subject.buyer_id),
        )
        sessions = Session.objects.in_bulk([each.session_key for each in profile.conversations])
        return {
            "buyer": subject,
            "profile": profile,
            "language": LANGUAGES.get(profile.language),
            "conversations": [(c, sessions.get(c.session_key)) for c in profile.conversations],
            "refunds": open_refunds(*whose).select_related("order")[:MOST_OPEN],
            "tickets": open_tickets(*whose)[:MOST_OPEN],
        }
