"""Turns the bytes of a file that someone sent into text, whatever its encoding."""

import re

_ASCII = re.compile(rb"[\t\n\r -~]*")


def decoded(data: bytes) -> str | None:
    """Return the text, or None if the bytes are not text."""
    import chardet  # Most commands read no file.

    # Pages of ASCII say nothing of the encoding, and would outvote what follows them.
    plain = _ASCII.match(data)
    telling = data[max(plain.end() - 200, 0) if plain else 0 :]
    # With DOS and Mac code pages in the running, "José" in an English text is often misread.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(telling, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    return data.decode(found["encoding"], "replace") if found["encoding"] else None
