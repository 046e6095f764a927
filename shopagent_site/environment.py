"""Reads settings from the environment and `.env`, and refuses bad ones by name.

No message repeats a value that might hold a password.
"""

import base64
import json
import os
import re
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured
from dotenv import load_dotenv

Number = TypeVar("Number", int, float)

# The demo takes no other setting of ours, so it cannot reach a real shop's data, money or people.
KEPT_IN_DEMO = {
    "SHOPAGENT_DATA_DIR",
    "SHOPAGENT_CHAT_RATE",
    "SHOPAGENT_WEB_PROCESSES",
}
MODEL_VARIABLES = ("AGENT_BASE_URL", "AGENT_MODEL", "AGENT_API_KEY")
PAYOUT_VARIABLES = {
    "manual": (),
    "webhook": ("SHOPAGENT_PAYOUT_URL", "SHOPAGENT_WEBHOOK_SECRET"),
    "stripe": ("SHOPAGENT_STRIPE_KEY",),
}
SHORTEST_SECRET = 32


def load() -> None:
    try:
        load_dotenv(Path.cwd() / ".env", interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"Cannot read .env as UTF-8 text: {error}") from None


def is_demo() -> bool:
    return os.environ.get("SHOPAGENT_DEMO") == "1"


def text(name: str, default: str = "") -> str:
    """A variable that is blank counts as unset."""
    if is_demo() and name not in KEPT_IN_DEMO and not name.startswith("AGENT_"):
        return default
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def choice(name: str, default: str, *others: str) -> str:
    value = text(name, default).lower()
    if value not in (default, *others):
        raise ImproperlyConfigured(
            f"{name} must be {' or '.join([default, *others])}, not {value!r}."
        )
    return value


def number(name: str, default: Number, *, least: Number, most: Number) -> Number:
    """Read a number of the same type as its default."""
    value = text(name, str(default))
    with suppress(ValueError):
        if least <= (parsed := type(default)(value)) <= most:
            return parsed
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise ImproperlyConfigured(f"{name} must be {kind} from {least} to {most}, not {value!r}.")


def data_folder() -> Path:
    root = Path(text("SHOPAGENT_DATA_DIR", "var")).expanduser().resolve()
    folder = root / "demo" if is_demo() else root
    try:
        for path in (root, folder):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"SHOPAGENT_DATA_DIR cannot be used: {error}") from None
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise ImproperlyConfigured(f"SHOPAGENT_DATA_DIR cannot be used: {folder} is not writable.")
    return folder


def secret(name: str) -> str:
    value = text(name)
    if value and len(value) < SHORTEST_SECRET:
        raise ImproperlyConfigured(
            f"{name} must have at least {SHORTEST_SECRET} characters. Unset it to have one made."
        )
    return value


def rate(name: str, default: str) -> str:
    value = text(name, default)
    if not re.fullmatch(r"[1-9][0-9]{0,9}/(s|sec|second|m|min|minute|h|hour|d|day)", value):
        raise ImproperlyConfigured(
            f"{name} must be a count per sec, min, hour or day, such as 30/min, not {value!r}."
        )
    return value


def model_endpoint() -> list[str]:
    missing = [name for name in MODEL_VARIABLES if not text(name)]
    if 0 < len(missing) < len(MODEL_VARIABLES):
        raise ImproperlyConfigured(
            f"The model is only partly set up: set {' and '.join(missing)} too, "
            "or unset all three AGENT_ variables to use the built-in engine."
        )
    if not missing:
        web_address("AGENT_BASE_URL", text("AGENT_BASE_URL"))
        if not re.fullmatch(r"[ -~]+", text("AGENT_API_KEY")):
            raise ImproperlyConfigured("AGENT_API_KEY holds a character that no key has.")
    return [text(name) for name in MODEL_VARIABLES]


def model_parameters(base_url: str) -> dict[str, Any]:
    """The provider's preset, with each field that an AGENT_ variable of its name overrides."""
    from pydantic import ValidationError

    from conversations.engines.llm.providers import PRESETS, preset_parameters, provider_at

    provider = text("AGENT_PROVIDER", provider_at(base_url)).lower()
    if provider not in PRESETS:
        raise ImproperlyConfigured(f"AGENT_PROVIDER must be one of {', '.join(PRESETS)}.")
    overrides: dict[str, Any] = {
        name: value
        for name in ("token_field", "max_tokens", "temperature")
        if (value := text(f"AGENT_{name.upper()}"))
    }
    try:
        extra_body = json.loads(text("AGENT_EXTRA_BODY", "{}"))
        return preset_parameters(provider, extra_body=extra_body, **overrides)
    except json.JSONDecodeError as error:
        raise ImproperlyConfigured(f"AGENT_EXTRA_BODY must be a JSON object: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"AGENT_{str(fault['loc'][0]).upper()}"
        raise ImproperlyConfigured(f"{name} cannot be used: {fault['msg']}.") from None


def price(name: str, default: Decimal = Decimal(0)) -> Decimal:
    value = text(name, f"{default:f}")
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,9})?", value):
        raise ImproperlyConfigured(
            f"{name} must be the price of a million tokens, such as 0.28, not {value!r}."
        )
    return Decimal(value)


def embeddings_endpoint() -> list[str]:
    model = text("AGENT_EMBEDDING_MODEL")
    if url := text("AGENT_EMBEDDING_BASE_URL"):
        web_address("AGENT_EMBEDDING_BASE_URL", url)
        # The chat model's key is never sent to another host.
        return [url, model, text("AGENT_EMBEDDING_API_KEY")]
    if model and not text("AGENT_BASE_URL"):
        raise ImproperlyConfigured(
            "AGENT_EMBEDDING_MODEL needs an endpoint: set AGENT_EMBEDDING_BASE_URL too."
        )
    return [text("AGENT_BASE_URL"), model, text("AGENT_API_KEY")]


def payout_gateway() -> str:
    gateway = text("SHOPAGENT_PAYOUT", "manual").lower()
    if gateway not in PAYOUT_VARIABLES:
        raise ImproperlyConfigured(
            f"SHOPAGENT_PAYOUT must be manual, webhook or stripe, not {gateway!r}."
        )
    if missing := [name for name in PAYOUT_VARIABLES[gateway] if not text(name)]:
        raise ImproperlyConfigured(f"SHOPAGENT_PAYOUT={gateway} needs {' and '.join(missing)}.")
    if gateway == "webhook":
        web_address("SHOPAGENT_PAYOUT_URL", text("SHOPAGENT_PAYOUT_URL"))
    return gateway


def webhook_secret(name: str) -> str:
    value = text(name)
    with suppress(ValueError):
        key = base64.b64decode(value.removeprefix("whsec_") + "==")
        if not value or (value.startswith("whsec_") and 24 <= len(key) <= 64):
            return value
    raise ImproperlyConfigured(
        f"{name} must be whsec_ followed by 24 to 64 bytes in base64. "
        "Make one with: echo whsec_$(openssl rand -base64 32)"
    )


def webhook_url(name: str) -> str:
    if value := text(name):
        web_address(name, value)
        if not text("SHOPAGENT_WEBHOOK_SECRET"):
            raise ImproperlyConfigured(f"{name} needs SHOPAGENT_WEBHOOK_SECRET.")
    return value


def log_level() -> str:
    level = text("SHOPAGENT_LOG_LEVEL", "warning").upper()
    if level not in ("INFO", "WARNING", "ERROR"):
        raise ImproperlyConfigured("SHOPAGENT_LOG_LEVEL must be info, warning or error.")
    return level


def web_address(name: str, value: str) -> SplitResult:
    with suppress(ValueError):
        url = urlsplit(value)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url
    raise ImproperlyConfigured(f"{name} must be an address that starts with http:// or https://.")


def origin(name: str, value: str) -> str:
    url = web_address(name, value)
    if url.path.strip("/") or url.query or url.fragment or url.username:
        raise ImproperlyConfigured(f"{name} takes no path: write it like https://example.com.")
    return f"{url.scheme}://{url.netloc.lower()}"


def postgresql(url: str) -> dict[str, Any]:
    """Read the URL as psql would, with libpq's own parser."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    with suppress(ProgrammingError, KeyError):
        options = {"connect_timeout": 5} | conninfo_to_dict(url)
        return {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": options.pop("dbname"),
            **{
                name.upper(): options.pop(name, "") for name in ("user", "password", "host", "port")
            },
            "OPTIONS": options,
        }
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgres://user:password@host:5432/name, "
        "with special characters percent-encoded. Unset it to use SQLite."
    )
