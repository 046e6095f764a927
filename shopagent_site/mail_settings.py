"""Reads the mail settings from the environment."""

import re
from contextlib import suppress
from email.utils import parseaddr
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from shopagent_site import environment as env

PORTS = {"smtps": 465, "smtp": 587, "smtp+plain": 25}
ADDRESS = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")


class SmtpServer(NamedTuple):
    host: str = ""
    port: int = 0
    user: str = ""
    password: str = ""
    starttls: bool = False
    tls: bool = False


def smtp_server() -> SmtpServer:
    if not (value := env.text("SHOPAGENT_SMTP_URL")):
        return SmtpServer()
    with suppress(ValueError):
        url = urlsplit(value)
        # An unencoded /, ? or # in the password would end the host early, and name another.
        ends_at_host = not (url.path.strip("/") or url.query or url.fragment)
        if url.scheme in PORTS and url.hostname and ends_at_host:
            return SmtpServer(
                host=url.hostname,
                port=url.port or PORTS[url.scheme],
                user=unquote(url.username or ""),
                password=unquote(url.password or ""),
                starttls=url.scheme == "smtp",
                tls=url.scheme == "smtps",
            )
    raise ImproperlyConfigured(
        "SHOPAGENT_SMTP_URL must look like smtps://user:password@host or smtp://…, "
        "with special characters percent-encoded."
    )


def sender() -> str:
    value = env.text("SHOPAGENT_MAIL_FROM")
    if env.text("SHOPAGENT_SMTP_URL") and not value:
        raise ImproperlyConfigured("SHOPAGENT_SMTP_URL needs SHOPAGENT_MAIL_FROM.")
    if value and not (value.isprintable() and ADDRESS.fullmatch(parseaddr(value)[1])):
        raise ImproperlyConfigured("SHOPAGENT_MAIL_FROM must be one e-mail address.")
    return value


def recipients(name: str) -> list[str]:
    addresses = env.words(name)
    if not all(map(ADDRESS.fullmatch, addresses)):
        raise ImproperlyConfigured(f"{name} must be e-mail addresses, separated by commas.")
    if addresses and not env.text("SHOPAGENT_SMTP_URL"):
        raise ImproperlyConfigured(f"{name} needs SHOPAGENT_SMTP_URL.")
    return addresses
