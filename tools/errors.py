"""Refusals that services raise. The API, the admin and the tool registry each word them."""

from typing import Any, ClassVar

from django.utils.functional import Promise


class ShopError(Exception):
    code: ClassVar[str]

    def __init__(self, message: str | Promise, **facts: Any) -> None:
        super().__init__(message)
        self.facts = facts

    def __str__(self) -> str:
        return str(self.args[0])


class InvalidInput(ShopError):
    code = "invalid"


class NotFound(ShopError):
    """Missing or somebody else's: the two must look the same."""

    code = "not_found"


class Conflict(ShopError):
    """The record's status does not allow this, or has just changed."""

    code = "conflict"


class NotEligible(ShopError):
    """The shop's rules refuse the request. `facts["reason"]` names the rule."""

    code = "not_eligible"

    def __init__(self, reason: str, message: str | Promise, **facts: Any) -> None:
        super().__init__(message, reason=reason, **facts)
