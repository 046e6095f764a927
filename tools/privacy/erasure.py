"""Erasing a person from orders, the ledger and tickets. Every figure and status stays."""

from django.db.models import Q

from tools.changes import reject_change
from tools.models import (
    AuditEntry,
    ChangeStatus,
    Order,
    OutboundEvent,
    Payout,
    ProposalKind,
    ProposalStatus,
)
from tools.models.audit import SYSTEM
from tools.privacy.keeping_out import keep_out, nobody
from tools.privacy.person import ERASED, NO_BUYER, Person
from tools.tickets import UNFINISHED, close_ticket

# The keys, in a proposal's request and terms, that hold the buyer's own words.
THEIR_WORDS = {"reason", "address"}
PERSONAL_IN_EVENTS = {"buyer_id", "return_tracking", "address", "summary", "contact"}
IMPERSONAL_DETAILS = {"amount", "kind"}


def erase(person: Person) -> None:
    """Call it in a transaction that took the shop's lock before it read the person's orders."""
    orders = Order.objects.filter(pk__in=[order.pk for order in person.orders])
    list(orders.select_for_update(no_key=True).order_by("key").values_list("pk"))
    _end_what_needs_them(person)
    # These find their rows by the ids that the later steps remove.
    _erase_history(person)
    _erase_events(person)
    person.changes.exclude(address="").update(address=ERASED)
    Payout.objects.filter(refund__in=person.refunds).update(cause="")

    _erase_proposals(person)
    # Not blank: a return with no tracking number lapses, and its refund with it.
    person.refunds.exclude(return_tracking="").update(return_tracking=ERASED)
    person.refunds.update(buyer_id="", reason="")
    person.tickets.update(buyer_id="", summary=ERASED, contact="")
    person.photos.only("pk").delete()
    orders.update(**nobody())
    keep_out([person.buyer_id, *person.emails])


def _end_what_needs_them(person: Person) -> None:
    for ticket in person.tickets.filter(status__in=UNFINISHED):
        close_ticket(ticket=ticket, actor=SYSTEM)
    for change in person.changes.filter(kind=ProposalKind.ADDRESS, status=ChangeStatus.REQUESTED):
        reject_change(change=change, actor=SYSTEM)
    person.proposals.filter(status=ProposalStatus.OPEN).update(status=ProposalStatus.VOID)


def _erase_history(person: Person) -> None:
    about = {"refund": person.refunds, "change": person.changes, "ticket": person.tickets}
    for subject, rows in about.items():
        entries = AuditEntry.objects.filter(**{f"{subject}__in": rows})
        for entry in entries.filter(~Q(note="") | ~Q(details={})):
            entry.note = ""
            entry.details = {k: v for k, v in entry.details.items() if k in IMPERSONAL_DETAILS}
            entry.save(update_fields=["note", "details"])


def _erase_events(person: Person) -> None:
    """The shop must still hear of a refund or a cancellation, so only the messages go whole."""
    events = OutboundEvent.objects.filter(
        Q(buyer_id=person.buyer_id)
        | Q(session_key__in=person.session_keys)
        | Q(NO_BUYER, order_key__in=person.order_keys)
    )
    events.filter(type__startswith="message.").delete()
    for event in events.only("data"):
        data = event.data | dict.fromkeys(PERSONAL_IN_EVENTS & event.data.keys())
        OutboundEvent.objects.filter(pk=event.pk).update(buyer_id="", data=data)


def _erase_proposals(person: Person) -> None:
    for proposal in person.proposals:
        for content in (proposal.request, proposal.terms):
            content.update(dict.fromkeys(THEIR_WORDS & content.keys(), ""))
        proposal.buyer_id = ""
        proposal.save(update_fields=["buyer_id", "request", "terms"])
