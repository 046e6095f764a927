"""What Shopify's and WooCommerce's order webhooks have in common."""

import base64
import hashlib
import hmac
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Ignored(Exception):
    """A delivery that is in order, but holds no order to store."""


class Payload(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        """Almost any field can be null or blank, and then it takes its default."""
        if isinstance(data, dict):
            return {name: value for name, value in data.items() if value not in (None, "")}
        return data


def is_signed(body: bytes, signature: str, *, secret: str) -> bool:
    expected = base64.b64encode(hmac.digest(secret.encode(), body, hashlib.sha256))
    return hmac.compare_digest(expected, signature.strip().encode())


def joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))
