"""Asking for a one-time code, mailing it and checking it. Only its keyed hash is ever stored."""

import logging
import re
import unicodedata
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import F, QuerySet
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
MAILED_AGAIN_AFTER = timedelta(seconds=30)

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
    now = timezone.now()
    GuestCode.objects.filter(session=turn.session_id).update(mail_due_at=None)
    _queue_mail(GuestCode.objects.create(**asked, created_at=now, mail_due_at=now))
    return True


def mail_code(code: GuestCode) -> None:
    """Mail the code if that is due. The guest is never told if there is nowhere to send it."""
    now, row = timezone.now(), GuestCode.objects.filter(pk=code.pk)
    # The retry is booked first, so a crash needs no other repair.
    if not row.filter(mail_due_at__lte=now).update(mail_due_at=now + MAILED_AGAIN_AFTER):
        return
    order = Order.objects.filter(key=code.order_key).exclude(email="").first()
    if order and can_be_tried(code) and _address_to(order, code):
        facts = {"order": order.number, "shop": order.shop.name, "minutes": CODE_MINUTES}
        subject, body = (
            replies.say(name, code.session.language, code=_digits(code), **facts)
            for name in ("code_mail_subject", "code_mail")
        )
        try:
            send_mail(plain(subject), body, None, [order.email])
        except (OSError, ValueError):
            logger.exception("A guest's code could not be mailed, and will be tried again.")
            return
    row.update(mail_due_at=None)


def queue_unsent_mail() -> None:
    for code in GuestCode.objects.filter(mail_due_at__lte=timezone.now()):
        _queue_mail(code)


def take_code(session: Session, text: str) -> str | None:
    """Check any code in a message for a locked session, and return the message without it.

    None if it holds no code.
    """
    if not (settings.EMAIL_HOST and session.shop.is_live and TYPED_CODE.search(text)):
        return None
    typed = [_digest(_in_ascii(digits)) for digits in TYPED_CODE.findall(text)]
    mailed = GuestCode.objects.filter(digest__in=typed)
    if real := set(mailed.values_list("digest", flat=True)):
        # Hiding a code shows that it is one, so it must not work in its own session afterwards.
        mailed.exclude(session=session).update(attempts=MAX_ATTEMPTS)
    latest = latest_code(session)
    awaited = latest is not None and is_awaited(latest)

    def hide(found: re.Match[str]) -> str:
        digits = _in_ascii(found[0])
        is_real = _digest(digits) in real
        if latest and digits == latest.order_key and not is_real:
            return found[0]
        # Even a number that is called an order's costs an attempt, or guesses would be free.
        if latest and can_be_tried(latest):
            _try(latest, digits)
        return HIDDEN if is_real or (awaited and _stands_alone(found)) else found[0]

    hidden = TYPED_CODE.sub(hide, text)
    return hidden if hidden != text else None


def forget_old_codes() -> None:
    GuestCode.objects.filter(created_at__lt=timezone.now() - COUNTED_FOR).delete()


def _stands_alone(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    return not LEADS_ELSEWHERE.search(text[:start][-20:]) and not GOES_ON.match(text, end)


def _counted(**whose: str) -> QuerySet[GuestCode]:
    return GuestCode.objects.filter(created_at__gt=timezone.now() - COUNTED_FOR, **whose)


def _queue_mail(code: GuestCode) -> None:
    async_task("conversations.tasks.mail_guest_code", code.pk, cluster=outbox.QUEUE, save=False)


@transaction.atomic
def _address_to(order: Order, code: GuestCode) -> bool:
    """Tie a code to the order's mailbox. False past that one's limit, or if it has another."""
    lock_shop(order.shop)
    mailbox = _mailbox(order)
    if _counted(mailbox=mailbox).exclude(pk=code.pk).count() >= MAILBOX_LIMIT:
        return False
    free = GuestCode.objects.filter(pk=code.pk, mailbox__in=["", mailbox])
    return bool(free.update(order=order, mailbox=mailbox, digest=_digest(_digits(code))))


def _try(code: GuestCode, digits: str) -> None:
    is_right = constant_time_compare(code.digest, _digest(digits))
    unspent = GuestCode.objects.filter(pk=code.pk, attempts__lt=MAX_ATTEMPTS)
    unspent.update(attempts=F("attempts") + 1, verified_at=timezone.now() if is_right else None)
    code.refresh_from_db(fields=["attempts", "verified_at"])


def _digits(code: GuestCode) -> str:
    """Derived from the secret key, so that a second mail can repeat a code that is not stored."""
    drawn = keyed_hash(f"digits:{code.session_id}:{code.pk}:{code.created_at.timestamp()}")
    return f"{int(drawn, 16) % 10**DIGITS:0{DIGITS}}"


def _in_ascii(typed: str) -> str:
    return "".join(str(unicodedata.digit(c)) for c in typed if c.isdigit())


def _digest(digits: str) -> str:
    return keyed_hash(f"code:{digits}")


def _mailbox(order: Order) -> str:
    return keyed_hash(f"mailbox:{order.email.lower()}")
