"""What a buyer who waits for staff is told and asked. No engine takes part, so both agree."""

from dataclasses import replace

from babel.dates import get_timezone_name

from conversations import replies
from conversations.answers import Answer
from conversations.engines.base import Situation
from conversations.intents import Intent
from conversations.models import Awaiting
from conversations.replies import phrases
from conversations.replies.rendering import paragraphs
from tools.masking import find_private
from tools.opening_hours import closed_until
from tools.tickets import add_contact, unfinished_ticket

GUESTS_CAN_ASK = (Intent.POLICY, Intent.STOCK)


def keep_contact(situation: Situation) -> bool:
    """Put the e-mail addresses and phone numbers in a guest's message on their ticket, if any."""
    ctx, text = situation.ctx, situation.question
    spans = [] if ctx.buyer_id else find_private(text)
    ways = [text[span.start : span.end] for span in spans if span.kind in ("email", "phone")]
    ticket = unfinished_ticket(shop=ctx.shop, session_key=ctx.session_key) if ways else None
    if ticket:
        add_contact(ticket=ticket, ways=ways)
    return ticket is not None


def thank_for_contact(situation: Situation) -> Answer | None:
    """The whole reply, unless the message also asks something that the agent can answer."""
    if situation.reading.intent in GUESTS_CAN_ASK and not situation.reading.doubts:
        return None
    return Answer(replies.say("contact_kept", situation.language), awaiting=Awaiting.STAFF)


def add_next_steps(situation: Situation, answer: Answer) -> Answer:
    """Follow a handoff with when staff are back, and ask a guest how to reach them."""
    if not any("ticket_id" in seen.result.data for seen in situation.observations):
        return answer
    steps = [_when_back(situation), _about_contact(situation)]
    # A proposal stays the last thing in its reply.
    before, summary, after = (
        answer.text.partition(answer.proposal_summary) if answer.proposal else (answer.text, "", "")
    )
    return replace(answer, text=paragraphs([before.strip(), *steps, summary + after]))


def _when_back(situation: Situation) -> str:
    shop, language = situation.ctx.shop, situation.language
    if (opens := closed_until(shop)) is None:
        return ""
    time = phrases.moment(opens.isoformat(), shop, language)
    zone = get_timezone_name(opens, locale=language)
    return replies.say("staff_away", language, time=time, time_zone=zone)


def _about_contact(situation: Situation) -> str:
    ctx = situation.ctx
    if ctx.buyer_id:
        return ""
    if keep_contact(situation):
        return replies.say("contact_kept", situation.language)
    ticket = unfinished_ticket(shop=ctx.shop, session_key=ctx.session_key)
    return replies.say("ask_contact", situation.language) if ticket and not ticket.contact else ""
