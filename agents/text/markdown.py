"""Escapes outside text, so that Markdown, GitHub and prompts show it as it is."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# An underscore inside a word marks nothing up, and file names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_REFERENCE = re.compile(r"@(?=\S)|#(?=\d)|\bGH-(?=\d)|/(?=(?:issues|pull)/\d)|:(?=[a-z+][\w+-]*:)", re.I)


def unlinked(text: str) -> str:
    """Return one line with no mention or issue reference, and so no closing keyword.

    For a title, which is plain.
    """
    # GitHub looks for references after any backslashes have gone, so only a zero-width space breaks one.
    return _REFERENCE.sub("\\g<0>\u200b", " ".join(_CONTROLS.sub(" ", text).split()))


def literal(text: str) -> str:
    """Return one line with no live markup, link, image, HTML, mention or issue reference."""
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", unlinked(text)))


def fenced(text: str) -> str:
    """Return a code block that nothing in the text can close. It must start a line, unindented."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    lines = _CONTROLS.sub(" ", re.sub(r"\r\n?", "\n", text)).strip("\n")
    return f"{fence}\n{lines}\n{fence}"


def with_code(text: str) -> str:
    """Escape a text as `literal` does, but keep `code` as code, in which nothing is live."""
    pieces = re.split(r"((?<!`)`[^`]+`(?!`))", " ".join(_CONTROLS.sub(" ", text).split()))
    return "".join(
        piece
        if n % 2
        else " " * piece.startswith(" ") + literal(piece) + " " * (piece != " " and piece.endswith(" "))
        for n, piece in enumerate(pieces)
    )


SECTIONS = "transcript|drafts|facts|comment|glossary|reviewed|notes|cards|corrections|tickets"


def flat(text: str) -> str:
    text = " ".join(text.split())
    if "<" not in text and "[" not in text:
        return text
    text = re.sub(rf"(?i)<(?= ?(?:[/!]|(?:{SECTIONS})\b))", "‹", text)
    return re.sub(r"(?<!\S)\[(\d+)\]", r"(\1)", text)
