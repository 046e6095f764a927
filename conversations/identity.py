"""Who is talking. It comes from a token that the shop signed, never from a message or a model."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import jwt
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

MAX_BUYER_ID_LENGTH = 128


@dataclass(frozen=True)
class Sender:
    """A buyer, or a guest, who has no `buyer_id` and is told apart by network address."""

    buyer_id: str = ""
    address: str = ""

    @cached_property
    def key(self) -> str:
        who = f"buyer:{self.buyer_id}" if self.buyer_id else f"guest:{self.address}"
        return keyed_hash(who)


def keyed_hash(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:32]


def is_buyer_id(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_BUYER_ID_LENGTH and value.isprintable()


def sign_buyer_token(buyer_id: str, ttl: timedelta = timedelta(hours=1)) -> str:
    claims = {"sub": buyer_id, "exp": timezone.now() + ttl}
    return jwt.encode(claims, _signing_key(), algorithm="HS256")


def read_buyer_token(token: str) -> str:
    """Return the buyer's id, or raise `jwt.InvalidTokenError` with the cause."""
    claims = jwt.decode(
        token,
        _signing_key(),
        algorithms=["HS256"],
        # `iat` says nothing about validity, and a shop's clock may run ahead of ours.
        options={"require": ["exp", "sub"], "verify_iat": False},
    )
    if not is_buyer_id(claims["sub"]):
        raise jwt.InvalidTokenError("`sub` must be 1 to 128 printable characters")
    return str(claims["sub"])


def _signing_key() -> jwt.Key:
    return jwt.Key.load(settings.SHOPAGENT_BUYER_SECRET, "HS256")
