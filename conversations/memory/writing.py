"""Writing memory, in the background, and erasing it.

`Session.summarised` counts the turns that have been read. It only rises, so no turn is read twice,
and erasing raises it past every turn there is.
"""

from django.db import transaction
from django.db.models import F
from django_q.tasks import async_task

from conversations.memory.extracts import Extract, extracts
from conversations.memory.profile import Profile
from conversations.memory.summary import Summary
from conversations.memory.window import WINDOW_TURNS
from conversations.models import Buyer, Session, Turn
from tools import audit
from tools.models import Actor, Shop

TURNS_AT_ONCE = 200


def remember_soon(turn: Turn) -> None:
    """Queue the work if the session has outrun the sweep, and an unread turn left the window."""
    lost = turn.number - WINDOW_TURNS - turn.session.summarised
    if lost > 0 and lost % WINDOW_TURNS == 1 and turn.shop.is_live:
        async_task("conversations.tasks.summarise", turn.session_id)


def remember(session: Session) -> None:
    """Add a session's unread turns to its summary and to its buyer's profile. Safe to repeat."""
    until = min(session.finished, session.summarised + TURNS_AT_ONCE)
    if until <= session.summarised:
        return
    turns = extracts(session, after=session.summarised, until=until)
    summary = Summary.model_validate(session.summary)
    for turn in turns:
        summary.add(turn)
    as_read = Session._base_manager.filter(pk=session.pk, summarised=session.summarised)
    with transaction.atomic():
        # No row matches if another worker got there first, or the buyer was forgotten meanwhile.
        won = as_read.update(summarised=until, summary=summary.model_dump(mode="json"))
        if won and turns and session.buyer_id:
            _add_to_profile(session, turns)


def _add_to_profile(session: Session, turns: list[Extract]) -> None:
    buyer, _created = Buyer._base_manager.select_for_update().get_or_create(
        shop_id=session.shop_id, buyer_id=session.buyer_id, defaults={"last_seen_at": turns[-1].at}
    )
    profile = Profile.model_validate(buyer.profile)
    profile.add(turns, session_key=session.key, language=session.language)
    buyer.profile = profile.model_dump(mode="json")
    buyer.last_seen_at = max(buyer.last_seen_at, turns[-1].at)
    buyer.save(update_fields=["profile", "last_seen_at"])


@transaction.atomic
def forget_buyer(*, shop: Shop, buyer_id: str, actor: Actor) -> None:
    """Erase a buyer's profile and summaries for good. Transcripts and the ledger stay."""
    if not buyer_id:
        raise ValueError("Guests have no id, and are not remembered.")
    # Sessions first: their locks make a worker that is writing the profile finish before it goes.
    sessions = Session.objects.of(shop).filter(buyer_id=buyer_id)
    count = sessions.update(summary={}, summarised=F("accepted"))
    Buyer.objects.of(shop).filter(buyer_id=buyer_id).delete()
    audit.record(shop, "buyer_forgotten", actor=actor, sessions=count)
