"""Telling staff of each incident once by e-mail, and once by webhook."""

import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

import httpx2
from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations.language import shop_language
from shopagent_site.models import Incident
from tools.connectors.webhooks import post_signed
from tools.models import Shop

logger = logging.getLogger(__name__)

# Longer than any attempt lasts, so it is also the time for which a worker holds an alert.
RETRY_AFTER = timedelta(minutes=2)
MOST_AT_ONCE = 100
WEBHOOK_SECONDS = 30
LOCALES = {"zh": "zh-hans", "en": "en"}

# Tells staff of some incidents, and returns whether that worked.
Channel = Callable[[Shop, Sequence[Incident]], bool]


def send_due() -> None:
    shop = Shop.live()
    with in_language_of(shop):
        if _mail in channels():
            _mail_due(shop)
        if _post in channels():
            _post_due(shop)


def channels() -> list[Channel]:
    addresses = {_mail: settings.SHOPAGENT_ALERT_EMAILS, _post: settings.SHOPAGENT_ALERT_URL}
    return [channel for channel, address in addresses.items() if address]


def in_language_of(shop: Shop) -> translation.override:
    return translation.override(LOCALES[shop_language(shop)])


def _mail_due(shop: Shop) -> None:
    """One message for all that is new, so that a busy minute does not flood an inbox."""
    incidents = [each for each in _due("mail_due_at") if _claim(each, "mail_due_at")]
    if incidents and _mail(shop, incidents):
        Incident.objects.filter(pk__in=[each.pk for each in incidents]).update(mail_due_at=None)


def _post_due(shop: Shop) -> None:
    deadline = time.monotonic() + WEBHOOK_SECONDS
    for incident in _due("webhook_due_at"):
        if time.monotonic() > deadline:
            return
        if not _claim(incident, "webhook_due_at"):
            continue
        if not _post(shop, [incident]):
            return
        Incident.objects.filter(pk=incident.pk).update(webhook_due_at=None)


def _mail(shop: Shop, incidents: Sequence[Incident]) -> bool:
    headline = str(incidents[0])
    if len(incidents) > 1:
        headline = _("%d things need attention") % len(incidents)
    subject = " ".join(f"[{shop}] {headline}".split())
    body = "\n\n".join(f"{each}\n{_link(each)}" for each in incidents)
    try:
        send_mail(subject, body, None, settings.SHOPAGENT_ALERT_EMAILS)
    except (OSError, ValueError) as error:
        logger.error("An alert could not be mailed, and will be tried again: %r", error)
        return False
    return True


def _post(shop: Shop, incidents: Sequence[Incident]) -> bool:
    for incident in incidents:
        payload = {
            "type": f"alert.{incident.kind}",
            "timestamp": incident.opened_at.isoformat(),
            "data": {"text": str(incident), "url": _link(incident)},
        }
        try:
            post_signed(settings.SHOPAGENT_ALERT_URL, webhook_id=str(incident.pk), payload=payload)
        except httpx2.HTTPError as error:
            # The error's own message repeats the address, which may hold a token.
            cause = type(error).__name__
            if isinstance(error, httpx2.HTTPStatusError):
                cause = f"HTTP {error.response.status_code}"
            logger.error("An alert could not be posted, and will be tried again: %s", cause)
            return False
    return True


def _due(column: str) -> QuerySet[Incident]:
    due = Incident.objects.filter(**{f"{column}__lte": timezone.now()})
    return due.order_by(column, "kind", "key")[:MOST_AT_ONCE]


def _claim(incident: Incident, column: str) -> bool:
    as_read = Incident.objects.filter(pk=incident.pk, **{column: getattr(incident, column)})
    return bool(as_read.update(**{column: timezone.now() + RETRY_AFTER}))


def _link(incident: Incident) -> str:
    return settings.SHOPAGENT_PUBLIC_URL + incident.path
