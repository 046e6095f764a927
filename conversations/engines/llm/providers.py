"""How a provider is to be asked. The settings import this, so it uses nothing of Django."""

import tomllib
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

PRESETS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
OUR_FIELDS = ("model", "messages", "tools", "stream", "n")


class Parameters(BaseModel, extra="forbid", frozen=True):
    """The shape of `Release.parameters`."""

    provider: str = "generic"
    token_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    max_tokens: int = Field(1024, ge=1, le=200_000)
    # Left out of requests unless set: reasoning models refuse it.
    temperature: float | None = Field(None, ge=0, le=2)
    # Added to each request. A null removes the field.
    extra_body: dict[str, Any] = Field(default_factory=dict)
    # Added to each assistant message that lacks them.
    assistant_fields: dict[str, str] = Field(default_factory=dict)
    # Whether `insufficient_quota` means a rate limit, and not an empty account.
    quota_clears: bool = False

    @field_validator("extra_body")
    @classmethod
    def leaves_our_fields(cls, body: dict[str, Any]) -> dict[str, Any]:
        if taken := [name for name in OUR_FIELDS if name in body]:
            raise ValueError(f"ShopAgent sets {taken[0]} itself")
        return body


def provider_at(base_url: str) -> str:
    url = urlsplit(base_url)
    names = {url.hostname, f":{url.port}"}
    found = (name for name, preset in PRESETS.items() if names & set(preset.get("hosts", [])))
    return next(found, "generic")


def preset_parameters(provider: str, **overrides: Any) -> dict[str, Any]:
    """A preset with the operator's changes. `extra_body` is merged field by field."""
    preset = PRESETS[provider].get("parameters", {})
    given = Parameters.model_validate(overrides).model_dump(exclude_unset=True)
    extra_body = preset.get("extra_body", {}) | given.get("extra_body", {})
    return Parameters(
        **preset | given | {"provider": provider, "extra_body": extra_body}
    ).model_dump()
