"""All that a message says. An app's alert often has little or nothing in its `text`."""

from collections.abc import Iterator

from bot.slack.api import Payload


def controls_of(message: Payload) -> Iterator[Payload]:
    return (control for block in message.get("blocks", ()) for control in block.get("elements", ()))


def words_of(message: Payload) -> str:
    if message.get("subtype") == "tombstone":
        return ""
    # A person's blocks only repeat their text.
    parts = [message.get("text"), *(_in_blocks(message) if message.get("bot_id") else ())]
    for attached in message.get("attachments", ()):
        fields = (f"{one.get('title', '')}: {one.get('value', '')}" for one in attached.get("fields", ()))
        said = [*map(attached.get, ("pretext", "title", "text")), *fields, *_in_blocks(attached)]
        parts += said if any(said) else [attached.get("fallback")]
    return "\n".join(dict.fromkeys(filter(None, parts)))


def _in_blocks(holder: Payload) -> Iterator[str]:
    for block in holder.get("blocks", ()):
        if block.get("type") != "actions":
            yield from _said(block)


def _said(part: Payload) -> Iterator[str]:
    text, inner = part.get("text"), (*part.get("fields", ()), *part.get("elements", ()))
    if isinstance(text, dict):
        yield from _said(text)
    elif words := text or part.get("url"):
        yield words
    lines = (line for one in inner for line in _said(one))
    if part.get("type") in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
        yield "".join(lines)
    else:
        yield from lines
