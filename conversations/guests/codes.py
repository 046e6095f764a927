"""Asking for a one-time code, mailing it and checking it. Only its keyed hash is ever stored."""

import logging
import re
import secrets
import unicodedata
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django_q.tasks import async_task

from conversations import replies
from conversations.identity import keyed_hash
from conversations.models import GuestCode, Session, Turn
from conversations.replies.rendering import plain
from tools import outbox
from tools.models import Order, Shop
from tools.models.orders import order_key
from tools.shops import lock_shop

logger = logging.getLogger(__name__)

DIGITS, MAX_ATTEMPTS = 8, 5
CODE_MINUTES, ACCESS_MINUTES = 10, 60
# For so long after a code was asked for, eight digits are taken for a try at it, if a late one.
AWAITED_FOR = timedelta(hours=1)
COUNTED_FOR = timedelta(days=1)
# The most codes in that time. These three are counted for orders that do not exist too.
LIMITS = {"session_id": 5, "sender": 20, "order_key": 5}
MAILBOX_LIMIT = 10

HIDDEN = "•" * DIGITS
TYPED_CODE = re.compile(r"(?<!\d)\d{4}[\s-]?\d{4}(?!\d)")
# What stands beside the digits of an order, a parcel, a phone number or an e-mail address.
LEADS_ELSEWHERE = re.compile(
    r"(?:(?:order(?: number| no\.?| id)?|单号?|phone|电话|手机号?)[ :：是为]{0,3}"
    r"|[a-z#+]|[\d)][ -])$",
    re.IGNORECASE,
)
GOES_ON = re.compile(r"[A-Za-z@]|[ -]\d")


def are_offered(shop: Shop, buyer_id: str) -> bool:
    return not buyer_id and bool(settings.EMAIL_HOST) and shop.is_live


def latest_code(session: Session) -> GuestCode | None:
    """A newer code ends the session's earlier ones."""
    return session.guest_codes.order_by("pk").last()


def is_awaited(code: GuestCode) -> bool:
    return not code.verified_at and timezone.now() < code.created_at + AWAITED_FOR


def can_be_tried(code: GuestCode) -> bool:
    in_time = timezone.now() < code.created_at + timedelta(minutes=CODE_MINUTES)
    return in_time and not code.verified_at and code.attempts < MAX_ATTEMPTS


def verified_order(session: Session) -> Order | None:
    """The one order that a guest may act on now. A change of its address ends that."""
    if not are_offered(session.shop, session.buyer_id):
        return None
    since = timezone.now() - timedelta(minutes=ACCESS_MINUTES)
    verified = session.guest_codes.filter(verified_at__gt=since).select_related("order")
    code = verified.order_by("pk").last()
    return code.order if code and code.order and code.mailbox == _mailbox(code.order) else None


@transaction.atomic
def request_code(turn: Turn, order_id: str) -> bool:
    """False past a limit. No order is read here, so not even its timing shows if there is one."""
    lock_shop(turn.shop)
    asked = {
        "session_id": turn.session_id,
        "sender": turn.sender,
        "order_key": order_key(order_id)[:64],
    }
    if any(_counted(**{name: asked[name]}).count() >= most for name, most in LIMITS.items()):
        return False
    code = GuestCode.objects.create(**asked, created_at=timezone.now())
    async_task("conversations.tasks.mail_guest_code", code.pk, cluster=outbox.QUEUE, save=False)
    return True


def mail_code(code: GuestCode) -> None:
    """Make the code and mail it, once. The guest is never told if there is nowhere to send it."""
    order = Order.objects.filter(key=code.order_key).exclude(email="").first()
    if order is None or not can_be_tried(code):
        return
    digits, mailbox = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}", _mailbox(order)
    with transaction.atomic():
        shop = lock_shop(order.shop)
        unsent = GuestCode.objects.filter(pk=code.pk, digest="")
        if _counted(mailbox=mailbox).count() >= MAILBOX_LIMIT or not unsent.update(
            order=order, mailbox=mailbox, digest=_digest(code, digits)
        ):
            return
    facts = {"order": order.number, "shop": shop.name, "code": digits, "minutes": CODE_MINUTES}
    subject, body = (
        replies.say(name, code.session.language, **facts)
        for name in ("code_mail_subject", "code_mail")
    )
    try:
        send_mail(plain(subject), body, None, [order.email])
    except (OSError, ValueError):
        logger.exception("A guest's code could not be mailed.")


def take_code(session: Session, text: str) -> str | None:
    """Check any code in a message for a locked session, and return the message without it.

    None if it holds no code.
    """
    if not are_offered(session.shop, session.buyer_id) or not TYPED_CODE.search(text):
        return None
    codes = list(session.guest_codes.order_by("pk"))
    if not codes:
        return None
    latest, awaited = codes[-1], is_awaited(codes[-1])

    def hide(found: re.Match[str]) -> str:
        digits = "".join(str(unicodedata.digit(c)) for c in found[0] if c.isdigit())
        if digits == latest.order_key and not _is(latest, digits):
            return found[0]
        # Even a number that is called an order's costs an attempt, or guesses would be free.
        if can_be_tried(latest):
            latest.attempts += 1
            latest.verified_at = timezone.now() if _is(latest, digits) else None
            latest.save(update_fields=["attempts", "verified_at"])
        is_code = (awaited and _stands_alone(found)) or any(_is(code, digits) for code in codes)
        return HIDDEN if is_code else found[0]

    hidden = TYPED_CODE.sub(hide, text)
    return hidden if hidden != text else None


def forget_old_codes() -> None:
    GuestCode.objects.filter(created_at__lt=timezone.now() - COUNTED_FOR).delete()


def _stands_alone(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    return not LEADS_ELSEWHERE.search(text[:start][-20:]) and not GOES_ON.match(text, end)


def _counted(**whose: str) -> QuerySet[GuestCode]:
    return GuestCode.objects.filter(created_at__gt=timezone.now() - COUNTED_FOR, **whose)


def _is(code: GuestCode, digits: str) -> bool:
    return constant_time_compare(code.digest, _digest(code, digits))


def _digest(code: GuestCode, digits: str) -> str:
    return keyed_hash(f"code:{code.session_id}:{code.pk}:{digits}")


def _mailbox(order: Order) -> str:
    return keyed_hash(f"mailbox:{order.email.lower()}")
