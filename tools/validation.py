"""Pieces shared by the pydantic models that check outside input."""

from typing import Annotated

from pydantic import AfterValidator, ValidationError


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not contain a NUL character")
    return text


Storable = AfterValidator(_storable)
Text = Annotated[str, Storable]


def describe(error: ValidationError) -> str:
    """Name each faulty field and its fault, without repeating the input."""
    faults = [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()[:5]
    ]
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults)
