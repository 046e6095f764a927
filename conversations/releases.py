"""Which prompt, model and tools a turn runs with."""

import hashlib
import json
from functools import cache
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from conversations.models import Release, Session
from tools.registry import TOOLS


def release_for(session: Session) -> Release:
    content = configured_content()
    return Release.objects.get_or_create(fingerprint=content["fingerprint"], defaults=content)[0]


def configured_content() -> dict[str, Any]:
    """The fields of the release that the settings and the shipped prompt describe."""
    parameters = json.dumps(settings.AGENT_PARAMETERS)
    return _shipped(settings.AGENT_BASE_URL, settings.AGENT_MODEL, parameters, tuple(TOOLS))


@cache
def _shipped(base_url: str, model: str, parameters: str, tools: tuple[str, ...]) -> dict[str, Any]:
    content = {
        "prompt": render_to_string("prompts/agent.txt").strip(),
        "base_url": base_url,
        "model": model,
        "parameters": json.loads(parameters),
        "tools": list(tools),
        "schema_hash": _digest([TOOLS[name].schema for name in tools]),
    }
    return content | {"fingerprint": _digest(content)}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
