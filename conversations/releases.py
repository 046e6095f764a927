"""What a release consists of, and the one that the settings describe."""

import hashlib
import json
from collections.abc import Collection
from functools import cache
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from pydantic import ValidationError

from conversations.engines.llm.providers import Parameters
from conversations.models import Release
from tools.errors import Conflict, InvalidInput
from tools.models import Actor
from tools.registry import TOOLS
from tools.validation import describe

CHOICES = ("prompt", "base_url", "model", "parameters", "tools")


def draft_release(
    *,
    prompt: str,
    model: str,
    parameters: dict[str, Any],
    tools: Collection[str],
    actor: Actor,
    note: str = "",
) -> Release:
    """Store a release for the configured endpoint, or find the one with the same content."""
    if model and not settings.AGENT_BASE_URL:
        raise InvalidInput(_("A model needs an endpoint. Set AGENT_BASE_URL first."))
    try:
        Parameters.model_validate(parameters)
    except ValidationError as error:
        raise InvalidInput(f"{_('parameters')}: {describe(error)}") from None
    content = _content(
        # Browsers send CRLF, which would make an untouched prompt a new one.
        prompt=prompt.replace("\r\n", "\n").strip(),
        base_url=settings.AGENT_BASE_URL if model else "",
        model=model,
        parameters=parameters if model else {},
        tools=tools,
    )
    return _store(content | {"author": actor.name, "note": note})


def revise(release: Release, **changes: Any) -> Release:
    """The release with these changes, and with the tools' schemas as they are today."""
    content = _content(**{name: getattr(release, name) for name in CHOICES} | changes)
    return _store(content | {"author": release.author, "note": release.note})


def require_usable(release: Release) -> None:
    """Only the configured endpoint has a key, and only today's tools can be offered."""
    if release.model and release.base_url != settings.AGENT_BASE_URL:
        raise Conflict(
            _("%(release)s was made for another endpoint, %(url)s. Set AGENT_BASE_URL to use it.")
            % {"release": release, "url": release.base_url}
        )
    if release.schema_hash != _schema_hash(release.tools):
        raise Conflict(
            _("The tools have changed since %(release)s was made. Draft a new release from it.")
            % {"release": release}
        )


def configured_release() -> Release:
    return _store(configured_content())


def configured_content() -> dict[str, Any]:
    """The fields of the release that the settings and the shipped prompt describe."""
    parameters = json.dumps(settings.AGENT_PARAMETERS)
    return _shipped(settings.AGENT_BASE_URL, settings.AGENT_MODEL, parameters, tuple(TOOLS))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@cache
def _shipped(base_url: str, model: str, parameters: str, tools: tuple[str, ...]) -> dict[str, Any]:
    prompt = render_to_string("prompts/agent.txt").strip()
    return _content(
        prompt=prompt,
        base_url=base_url,
        model=model,
        parameters=json.loads(parameters),
        tools=tools,
    )


def _content(*, tools: Collection[str], **choices: Any) -> dict[str, Any]:
    offered = [name for name in TOOLS if name in tools]
    content = choices | {"tools": offered, "schema_hash": _schema_hash(offered)}
    return content | {"fingerprint": digest(content)}


def _schema_hash(tools: Collection[str]) -> str:
    return digest([TOOLS[name].schema if name in TOOLS else None for name in tools])


def _store(fields: dict[str, Any]) -> Release:
    return Release.objects.get_or_create(fingerprint=fields["fingerprint"], defaults=fields)[0]
