"""Collecting a turn's steps and what they cost."""

import logging
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from tools.masking import mask, mask_text
from tools.registry import TOOLS

logger = logging.getLogger(__name__)

StepType = Literal["user_message", "llm_call", "llm_error", "tool_call", "guard", "run_end"]

MODEL_ERROR = "model_error"


def word(name: str) -> str:
    """A name as a turn's keyword columns hold it, so that one is never found inside another."""
    return f" {name} "


@dataclass
class Usage:
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: int = 0


class Tracer:
    def __init__(self) -> None:
        self.usage = Usage()
        self.steps: list[dict[str, Any]] = []
        self._started = time.monotonic()

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    def add(self, type: StepType, *, since: float | None = None, **details: Any) -> None:
        """Record a step that ends now, and began at the `time.monotonic` reading `since`."""
        now = time.monotonic()
        began = now if since is None else since
        timing = {
            "at_ms": round((began - self._started) * 1000, 1),
            "duration_ms": round((now - began) * 1000, 1),
        }
        self.steps.append({"type": type, **timing, **details})

    def keywords(self) -> dict[str, str]:
        """The tools that ran, the errors met and the guards that stepped in."""
        found: dict[str, list[str]] = {"tools": [], "errors": [], "guards": []}
        for step in self.steps:
            match step:
                case {"type": "tool_call", "name": name, "error": error}:
                    # The name of an unknown tool is the model's own text, and is not masked yet.
                    found["tools"] += [name] if name in TOOLS else []
                    found["errors"] += [error] if error else []
                case {"type": "llm_error"}:
                    found["errors"].append(MODEL_ERROR)
                case {"type": "guard", "guard": guard} if guard != "confirmation":
                    found["guards"].append(guard)
        return {column: "".join(map(word, dict.fromkeys(names))) for column, names in found.items()}

    def masked_steps(self, *, keep: Collection[str]) -> list[dict[str, Any]]:
        """The steps as they may be stored. If masking fails, none of their content is."""
        try:
            return list(mask([_doubted(step, keep) for step in self.steps], keep=keep))
        except Exception as error:
            logger.error("Masking a trace failed with %s.", type(error).__name__)
            return [{"type": step["type"], "withheld": True} for step in self.steps]


def _doubted(step: dict[str, Any], keep: Collection[str]) -> dict[str, Any]:
    """Masking spares an `order_id`. One that a tool has refused may be a phone number."""
    match step:
        case {"ok": False, "arguments": {"order_id": order_id} as arguments}:
            if (masked := mask_text(str(order_id), keep=keep)) != str(order_id):
                return step | {"arguments": {**arguments, "order_id": masked}}
    return step
