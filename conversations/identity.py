"""Who is talking. It comes from a token that the shop signed, never from a message or a model."""

import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache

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
    return jwt.encode(claims, _signing_key(settings.SHOPAGENT_BUYER_SECRET), algorithm="HS256")


def read_buyer_token(token: str) -> str:
    """Return the buyer's id, or raise `jwt.InvalidTokenError` with the cause."""
    buyer_id, expiry = _verify(token, settings.SHOPAGENT_BUYER_SECRET)
    if expiry <= time.time():
        raise jwt.ExpiredSignatureError("Signature has expired")
    return buyer_id


@lru_cache(maxsize=4096)
def _verify(token: str, secret: str) -> tuple[str, int]:
    """A widget sends the same token with every message and poll. A refusal is never cached."""
    claims = jwt.decode(
        token,
        _signing_key(secret),
        algorithms=["HS256"],
        # `iat` says nothing about validity, and a shop's clock may run ahead of ours.
        options={"require": ["exp", "sub"], "verify_iat": False},
    )
    if not is_buyer_id(claims["sub"]):
        raise jwt.InvalidTokenError("`sub` must be 1 to 128 printable characters")
    return claims["sub"], int(claims["exp"])


def _signing_key(secret: str) -> jwt.Key:
    return jwt.Key.load(secret, "HS256")
