"""Turns the bytes of a file that someone sent into text, whatever its encoding."""

import re

_ASCII = re.compile(rb"[\t\n\r -~]*")
_WESTERN = ("cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


def decoded(data: bytes) -> str | None:
    """Return the text, or None if the bytes are not text."""
    import chardet  # Most commands read no file.

    # Pages of ASCII say nothing of the encoding, and would outvote what follows them.
    plain = _ASCII.match(data)
    telling = data[max(plain.end() - 200, 0) if plain else 0 :]
    # One or two accented letters fit most code pages, and "Hélène" would be taken for Czech or Chinese.
    accents = set(telling.translate(None, bytes(range(128))))
    found = chardet.detect(
        telling,
        # With DOS and Mac code pages in the running, English text is often misread.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=_WESTERN if len(accents) in (1, 2) and min(accents) >= ord("À") else None,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    return data.decode(found["encoding"], "replace") if found["encoding"] else None
