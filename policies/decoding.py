from charset_normalizer import from_bytes


def decode(data: bytes) -> str | None:
    """A saved file's text, or None if it is not text."""
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    return None if best is None else str(best)
