from django.utils.translation import gettext as _

from conversations.models import Rating, Role, Session
from tools.errors import NotFound


def rate_reply(*, session: Session, reply_id: int, rating: Rating | None) -> None:
    """Record what the buyer thought of one of the agent's replies. None takes a rating back."""
    answered = session.messages.filter(pk=reply_id, role=Role.AGENT).values("turn")
    if not session.turns.filter(pk__in=answered).update(rating=rating or ""):
        raise NotFound(_("There is no such reply."))
