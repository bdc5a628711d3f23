"""Extracts the text that a person sees in a message or a view."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bot.local import mrkdwn
from bot.local.models import Json, Post

Names = Callable[[str], str]
"""Returns the name for a user's or a channel's id."""

SHOWN = (
    "label",
    "text",
    "fields",
    "elements",
    "accessory",
    "element",
    "initial_option",
    "description",
    "hint",
)


def shown_blocks(post: Post) -> list[Json]:
    """Return the blocks to show. A message's text is shown only if it has no blocks."""
    if post.blocks or not post.text:
        return post.blocks
    return [{"type": "rich_text", "block_id": "text", "elements": mrkdwn.parse(post.text)}]


def parsed(node: Any) -> Any:
    """Return the same structure with all mrkdwn replaced by rich text."""
    if isinstance(node, list):
        return [parsed(item) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") == "mrkdwn":
        guess = not node.get("verbatim")
        return {"type": "rich_text", "elements": mrkdwn.parse(node["text"], urls=guess, names=guess)}
    return {key: parsed(value) for key, value in node.items()}


def words(blocks: Sequence[Json], names: Names) -> str:
    return "\n".join(_lines(parsed(list(blocks)), names))


def runs(blocks: Sequence[Json]) -> list[Json]:
    return [run for node in _visible(parsed(list(blocks))) for run in node.get("elements", ())]


def label(run: Json, names: Names) -> str:
    match run["type"]:
        case "user":
            return f"@{names(run['user_id'])}"
        case "channel":
            return f"#{names(run['channel_id'])}"
        case "broadcast":
            return f"@{run['range']}"
    return str(run.get("text") or run["url"])


def _lines(blocks: list[Json], names: Names) -> Iterator[str]:
    for node in _visible(blocks):
        if node.get("type") == "plain_text":
            # No source says that every client keeps its line breaks.
            yield node["text"].replace("\n", " ")
        else:
            yield node.get("text") or "".join(label(run, names) for run in node["elements"])


def _visible(node: Any) -> Iterator[Json]:
    """Yield each plain text, and each paragraph of rich text."""
    if isinstance(node, list):
        for item in node:
            yield from _visible(item)
    elif node.get("type") in ("plain_text", "rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        yield node
    else:
        yield from _visible([node[part] for part in SHOWN if part in node])
        if node.get("type") == "checkboxes":
            yield from _visible(node["options"])
        if node.get("type") == "multi_static_select":
            yield from _visible(node.get("initial_options", []))
        if filled := node.get("initial_value") or node.get("initial_date") or node.get("initial_time"):
            yield {"text": filled}
