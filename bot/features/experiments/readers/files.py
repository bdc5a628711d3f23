"""Decodes a file of results into text, and refuses one that is not text."""

import re

from agents.text.encoding import decoded
from bot.features.experiments.readers.cells import Unreadable

MAX_BYTES = 5 * 1024 * 1024
TOO_LARGE = "It is over 5 MB. Export only the runs and columns that matter."


def text_of(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Unreadable("It is a workbook or an archive. Save the results as CSV.")
    if (text := decoded(data)) is None or "\0" in text:
        raise Unreadable("It is binary, or text in an unknown encoding. Save it as CSV or JSON, in UTF-8.")
    text = text.replace("\ufeff", "").replace("\u200b", "")
    if re.match(r"(?i)\s*<(!doctype html|html)", text):
        raise Unreadable(
            "It is a web page. If Slack sent its login page, the app needs the files:read scope."
        )
    if not text.strip("\x1a \t\r\n"):
        raise Unreadable("It is empty.")
    text = re.sub(r"\r+\n?", "\n", text.replace("\r\r\n", "\n").replace("\r\n", "\n")).rstrip("\x1a")
    pasted = re.fullmatch(r"\s*```\w*\n([^`]*)```\s*", text)
    return pasted[1] if pasted else text
