"""Stand-ins for a buyer's numbers and e-mail addresses, so that the provider never sees them."""

import re
from collections.abc import Collection

from django.utils.crypto import salted_hmac

from tools.masking import find_private
from tools.masking.spans import replace_spans

HIDDEN_KINDS = ("phone", "id", "card", "email")
# Models drop the brackets or change the case when they copy one, so neither is required.
PLACEHOLDER = re.compile(
    rf"(?:<|&lt;)?(?<![a-z])(?P<name>(?:{'|'.join(HIDDEN_KINDS)}|text)\\?_[g-z]{{8}})(?![a-z])"
    r"(?:>|&gt;)?",
    re.IGNORECASE | re.ASCII,
)
# No digits, so that a placeholder is never read as an amount or an order number.
_LETTERS = str.maketrans("0123456789abcdef", "ghjkmnpqrstvwxyz")


class Placeholders:
    """Hides private values in the text of one turn, and puts them back in the model's answer.

    A placeholder, such as <phone_kqzmhtwr>, is a keyed hash of its value: the same in every turn
    and process, so that prompt caches hit, and of no use without the secret key.
    """

    def __init__(self, *, keep: Collection[str] = ()) -> None:
        self._keep = keep
        self._values: dict[str, str] = {}

    def hide(self, text: str) -> str:
        # Typed look-alikes are hidden too, so that they come back as typed and not as a value.
        if "_" in text:
            text = PLACEHOLDER.sub(lambda typed: self._placeholder("text", typed[0]), text)
        spans = [span for span in find_private(text, keep=self._keep) if span.kind in HIDDEN_KINDS]
        return replace_spans(
            text, spans, lambda span: self._placeholder(span.kind, text[span.start : span.end])
        )

    def restore(self, text: str) -> str:
        """Put back what this object hid. Any other placeholder is left as it is."""
        if not self._values:
            return text
        return PLACEHOLDER.sub(
            lambda found: self._values.get(found["name"].lower().replace("\\", ""), found[0]), text
        )

    def _placeholder(self, kind: str, value: str) -> str:
        digest = salted_hmac(__name__, value, algorithm="sha256").hexdigest()
        name = f"{kind}_{digest[:8].translate(_LETTERS)}"
        self._values[name] = value
        return f"<{name}>"
