"""Turns the bytes of a file that someone sent into text, whatever its encoding."""


def decoded(data: bytes) -> str | None:
    """Return the text, or None if the bytes are not text."""
    import chardet  # Most commands read no file.

    # With DOS and Mac code pages in the running, short Russian and English texts are misread.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    return data.decode(found["encoding"], "replace") if found["encoding"] else None
