from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "amount", "number", "date", "period", "link", "carrier", "citation", "action", "status", "raw"
]

_FAULTS: dict[Kind, str] = {
    "amount": "is not an amount in the tool results. Use only amounts that they give.",
    "number": "is not a number in the tool results. Copy numbers exactly, or leave them out.",
    "date": "is not a date or time that the tool results give for this. Do not estimate one.",
    "period": "is not a period that the policy or the tool results give for this. Leave it out.",
    "link": "is not a link or an address in the tool results. Leave it out.",
    "carrier": "is not the carrier in the tool results.",
    "citation": "is not a retrieved passage that says this. Cite only what you were shown.",
    "action": "claims something that the records do not show. Call the tool, or say what is so.",
    "status": "is not the status that the tool results give. Say what they show.",
    "raw": "is internal data. Answer the buyer in plain words.",
}


@dataclass(frozen=True)
class Violation:
    kind: Kind
    claim: str

    def explain(self) -> str:
        """What is wrong, in words for the model that must repair it."""
        return f'"{self.claim[:120]}" {_FAULTS[self.kind]}'
