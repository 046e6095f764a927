"""Good input, damaged. `FUZZ_EXAMPLES=300 pytest tests/fuzz` is the long run."""

import os
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 40)),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

AWKWARD = [
    *["", " ", "\x00", "\n", "\u2028", "\ufeff", "²", "٣", "①", "ß", "İ", "🙂", "x" * 300],
    *["0", "-1", "0.001", "1e30", "1e999999999", "9" * 40, "NaN", "Infinity", "XXX", "JPY"],
    *["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2027-02-30", "2027-01-02"],
]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=12)
SCALARS = st.one_of(
    TEXTS, st.sampled_from([None, True, "\ud83d", 0, -1, 2**31, 10**30, 0.5, 1e308]), st.integers()
)
JSON = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(TEXTS, SCALARS, max_size=2)


def phrases(pieces, *, most=12):
    """Text made mostly of pieces that mean something to the parser."""
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece, piece, TEXTS), max_size=most).map("".join)


@st.composite
def altered(draw, document):
    """A JSON document with a few of its values replaced or removed."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        parent, key = draw(st.sampled_from(list(_places(document))))
        if draw(st.integers(0, 5)) or len(parent) == 1:
            parent[key] = draw(JSON)
        else:
            del parent[key]
    return document


@st.composite
def damaged(draw, data):
    """A file with a few stretches overwritten, inserted or cut out."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4))
        length = draw(st.sampled_from([len(patch), len(patch), 0, 40]))
        data[start : start + length] = patch
    return bytes(data)


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
