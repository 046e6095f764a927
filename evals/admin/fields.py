"""Form fields for a list of lines, and for JSON that stays readable."""

import json
from typing import Any

from django import forms


class Lines(forms.CharField):
    def __init__(self, *, rows: int = 2, required: bool = False, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), required=required, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(self._escaped, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = (line.strip() for line in super().clean(value).split("\n"))
        return [line.replace("↵", "\n") for line in lines if line]

    def _escaped(self, entry: str) -> str:
        return entry.replace("\r\n", "\n").replace("\n", "↵")


class Json(forms.JSONField):
    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "code", "spellcheck": "false"})
        super().__init__(widget=widget, required=False, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value
        return json.dumps(value, ensure_ascii=False, indent=2)
