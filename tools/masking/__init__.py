"""Keeps personal data and secrets out of traces, logs and exports."""

from tools.masking.spans import Span
from tools.masking.text import find_private, mask_text
from tools.masking.values import mask

__all__ = ["Span", "find_private", "mask", "mask_text"]
