"""The language of the present request, as Babel and as the replies name it."""

from django.utils.translation import get_language, to_locale


def active_locale() -> str:
    return to_locale(get_language() or "en")


def active_language() -> str:
    """Either "zh" or "en"."""
    return active_locale()[:2]
