"""What a payout gateway has to do."""

from dataclasses import dataclass
from typing import Protocol

from tools.models import Payout, PayoutStatus

# For one request. `pay` and `look_up` together make three at most.
TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Report:
    status: PayoutStatus
    reference: str = ""
    cause: str = ""


def unknown(cause: str) -> Report:
    return Report(PayoutStatus.UNKNOWN, cause=cause)


class Gateway(Protocol):
    # Whether `look_up` only reads, and so may be used on a payout that is settled.
    keeps_records: bool

    def pay(self, payout: Payout) -> Report:
        """Pay under the key `payout.pk`. Report `failed` only if no money can have moved."""
        ...

    def look_up(self, payout: Payout) -> Report | None:
        """Ask about a payout without starting one. None if the gateway has nothing to tell."""
        ...
