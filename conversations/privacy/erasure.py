"""Erasing a person's conversations, and the copies that staff have made of their words."""

from django.contrib.admin.models import LogEntry
from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import turns
from conversations.intents.text import fingerprint
from conversations.models import (
    Action,
    Buyer,
    GuestCode,
    IntentExample,
    Message,
    Role,
    Session,
    Turn,
    TurnStatus,
)
from tools.errors import Conflict
from tools.masking import mask_text
from tools.models import AuditEntry
from tools.privacy.person import ERASED, NO_BUYER, Person

REPR_LENGTH = 200


def find_person(buyer_id: str) -> Person:
    person = Person.known_as(buyer_id)
    sessions = Session.objects.filter(buyer_id=buyer_id)
    return person.with_sessions([*sessions.values_list("pk", flat=True), *_as_a_guest(person)])


def _as_a_guest(person: Person) -> list[str]:
    """The sessions in which a guest proved with a code that one of the orders is theirs."""
    proofs = [
        GuestCode.objects.filter(order__in=person.orders).exclude(verified_at=None),
        # A code's row lasts a day. No tool runs in a turn that gave a wrong one.
        Turn.objects.filter(
            action=Action.VERIFY, tools__gt="", order_key__in=person.order_keys, order_key__gt=""
        ),
    ]
    keys = [key for rows in proofs for key in rows.values_list("session", flat=True)]
    keys += person.proposals.values_list("session_key", flat=True)
    return list(Session.objects.filter(NO_BUYER, pk__in=keys).values_list("pk", flat=True))


def hold_still(person: Person) -> None:
    """Lock their sessions. A turn that ran on could store their words again, in a ticket."""
    list(Session.objects.filter(pk__in=person.session_keys).select_for_update().values_list("pk"))
    unfinished = Turn.objects.filter(session__in=person.session_keys).exclude(
        status=TurnStatus.DONE
    )
    alive_since = timezone.now() - turns.lease()
    if any(
        turn.started_at and turn.started_at > alive_since for turn in unfinished.select_for_update()
    ):
        raise Conflict(_("This buyer is being answered right now. Try again in a minute."))


def erase(person: Person) -> None:
    """Call it in a transaction, after `hold_still`."""
    _erase_copies(person)
    _erase_reveals(person)
    # With a session go its turns, messages, traces, unanswered questions and spot checks.
    Session.objects.filter(pk__in=person.session_keys).delete()
    Buyer.objects.filter(buyer_id=person.buyer_id).delete()


def _erase_copies(person: Person) -> None:
    messages = Message.objects.filter(session__in=person.session_keys, role=Role.BUYER)
    said = set(messages.exclude(text="").values_list("text", flat=True))
    masked = {mask_text(text) for text in said}
    IntentExample.objects.filter(fingerprint__in=set(map(fingerprint, said | masked))).delete()
    # Django's own log names an example or a question that staff have touched by its text.
    logged = LogEntry.objects.filter(content_type__app_label="conversations")
    logged.filter(object_repr__in={text[:REPR_LENGTH] for text in masked}).update(
        object_repr=ERASED
    )


def _erase_reveals(person: Person) -> None:
    """Who looked, and when, stays. The shop chooses a session's id, and may put a name in it."""
    sessions = Session.objects.filter(pk__in=person.session_keys)
    names = {"buyer": {person.buyer_id}, "session": set(map(str, sessions))}
    for kind, theirs in names.items():
        # Without the cast, an id such as "7" would be compared as a JSON number.
        reveals = AuditEntry.objects.alias(name=Cast(KT(f"details__{kind}"), TextField()))
        reveals.filter(action="revealed", name__in=theirs).update(details={kind: ERASED})
