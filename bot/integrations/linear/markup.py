"""The Markdown of Linear's descriptions and comments."""

import re
from dataclasses import replace

from agents.text import markdown
from bot.integrations.ticket_text import MARKDOWN

# Linear makes a mention of an issue's key, or of the address of an issue or a person. It looks for them after
# any backslashes have gone, so only a zero-width space breaks one.
_MENTION = re.compile(r"(?i)\b[a-z][a-z0-9]*-(?=\d)|:(?=//)|\bwww(?=\.)|\blinear(?=\.app)")


def literal(text: str) -> str:
    """Return one line with no live markup, link, image or mention."""
    return markdown.literal(_MENTION.sub("\\g<0>\u200b", text))


# Linear keeps a document, and writes new Markdown from it. It has no hidden comments, and may spell emphasis
# in another way, so the lines that must be found again are plain.
LINEAR = replace(MARKDOWN, literal=literal, aside="{}")
