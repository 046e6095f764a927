"""What a reply may rest on: this turn's results, this session's words, and the ledger."""

from conversations.engines.base import Situation
from conversations.grounding import Evidence, Records
from conversations.models import Role
from tools import facts
from tools.database import release_connection
from tools.models import OrderChange, Refund, Ticket
from tools.registry import ToolContext
from tools.tickets import UNFINISHED

LATEST_RECORDS = 50


def gather_evidence(situation: Situation) -> Evidence:
    history, shop = situation.history, situation.ctx.shop
    return Evidence(
        results=[
            (seen.call.name, situation.applicable(seen.result.data))
            for seen in situation.observations
        ],
        told=[situation.notes.told(), *(said.text for said in history if said.role != Role.BUYER)],
        asked=[*(said.text for said in history if said.role == Role.BUYER), situation.question],
        records=lambda: _records(situation.ctx),
        today=shop.day_of(shop.now()),
    )


def _records(ctx: ToolContext) -> Records:
    refunds = Refund.objects.of(ctx.shop).filter(order__in=ctx.orders())
    changes = OrderChange.objects.of(ctx.shop).filter(order__in=ctx.orders())
    tickets = Ticket.objects.of(ctx.shop).filter(session_key=ctx.session_key)
    records = Records(
        refunds=[
            facts.refund_facts(refund)
            for refund in refunds.select_related("order__shop").order_by("-created_at")[
                :LATEST_RECORDS
            ]
        ],
        changes=[
            facts.change_facts(change)
            for change in changes.select_related("order__shop").order_by("-created_at")[
                :LATEST_RECORDS
            ]
        ],
        ticket_open=tickets.filter(status__in=UNFINISHED).exists(),
    )
    # The model may have more to stream.
    release_connection()
    return records
