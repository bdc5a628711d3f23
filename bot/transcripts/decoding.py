"""Decodes a file into rows of text, and refuses formats that hold none."""

import re

from agents.text.encoding import decoded
from bot.transcripts import docx, pdf
from bot.transcripts.errors import NotATranscript, Unreadable
from bot.transcripts.text import visible

MAX_BYTES = 10 * 1024 * 1024

_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:hei|avif)": "a picture",
    rb"\0...ftyp|ID3[\2-\4]|OggS\0|RIFF....(?:WAVE|AVI )|\x1aE\xdf\xa3": "a recording",
    rb"\{\\rtf": "an RTF document",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    rb"\x1f\x8b|7z\xbc\xaf|\xfd7zXZ": "an archive",
}
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1b\x7f]")
_FENCED = re.compile(r"```\w{0,10}\n([^`]*)\n```")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_PAGE = re.compile(r"\s*<(?:!doctype html|html)", re.I)
_SLACK_LOGIN = re.compile(r"slack-edge\.com|<title>[^<]{0,100}\bSlack\b|sign in to [^<]{0,100}slack", re.I)


def rows_of(data: bytes) -> list[str]:
    """Return the file's rows, with no trailing space, and one blank row at most between them."""
    for signature, what in _SIGNATURES.items():
        if re.match(signature, data, re.S):
            raise NotATranscript.but(what)
    if len(data) > MAX_BYTES:
        raise Unreadable("This file is over 10 MB. Export the transcript alone as .vtt or .txt, or split it.")
    text = _text_of(data)
    if _PAGE.match(text) and _SLACK_LOGIN.search(text):
        raise Unreadable(
            "Slack sent its login page instead of the file. The app needs the files:read scope: add it "
            "and reinstall the app."
        )
    text = visible(text).replace("\r\r\n", "\n")
    text = "\n".join(map(str.rstrip, text.splitlines())).strip("\n")
    if pasted := _FENCED.fullmatch(text):
        text = pasted[1].strip("\n")
    if not text:
        raise Unreadable("This file is empty. Export the transcript again.")
    return re.sub(r"\n{3,}", "\n\n", text).split("\n")


def _text_of(data: bytes) -> str:
    if data.startswith(b"PK\3\4"):
        return docx.text_of(data)
    if data.startswith(b"%PDF-"):
        return pdf.text_of(data)
    if (text := decoded(data)) is None:
        raise NotATranscript(
            "This is binary, or text in an unknown encoding. Save the transcript as UTF-8 text."
        )
    text = _COLOUR.sub("", text)
    opening = text[:10_000]
    if len(_CONTROL.findall(opening)) > len(opening) / 20:
        raise NotATranscript.but("a binary file")
    return text
