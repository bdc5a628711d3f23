"""Builders for the Block Kit that we use. Outside text goes only into elements that Slack shows literally."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from agents.interfaces.memory import named_outside_slack
from agents.records import short_hash
from agents.text.credentials import masked

Block = dict[str, Any]
Style = Literal["primary", "danger"]

DIVIDER: Block = {"type": "divider"}
TEXT = 3000
"""The most characters that Slack allows in a section."""
MENU_OPTIONS, OPTION_LABEL, OPTION_VALUE = 5, 75, 150
"""The most options that Slack allows in a menu, and the most characters in each one's label and value."""
_MARKUP = re.compile(r"([*_~`]).*\1|:[^\s:]+:|\n")
"""What Slack may read as a style, an emoji or the start of a quote. None of these can be escaped."""


@dataclass(frozen=True)
class Message:
    summary: str
    """Plain text, for notifications."""
    blocks: Sequence[Block]
    broadcast: bool = False
    """Whether a reply is also shown in the channel. No update changes that, so it is not in the hash."""

    @property
    def text(self) -> str:
        return escape(clip(self.summary, 300))

    @cached_property
    def hash(self) -> str:
        return short_hash([self.summary, self.blocks])


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def unescape(text: str) -> str:
    """Undo Slack's three escapes, and no others."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def clip(text: str, limit: int) -> str:
    """Shorten a text to the limit. Credentials are masked first, as a cut one can't be recognised."""
    text = masked(text)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def size(blocks: Sequence[Block]) -> int:
    return len(json.dumps(blocks, ensure_ascii=False))


def plain(text: str) -> Block:
    return {"type": "plain_text", "text": masked(text), "emoji": False}


def ours(mrkdwn: str) -> Block:
    """Return mrkdwn text. Use it only for words that we wrote ourselves."""
    return {"type": "mrkdwn", "text": mrkdwn, "verbatim": True}


def with_mention(before: str, user_id: str, after: str) -> Block | None:
    """Return a section's text with a mention in it, or None if Slack might not show the rest literally."""
    before, after = masked(before), masked(after)
    text = f"{escape(before)}<@{user_id}>{escape(after)}"
    return None if _MARKUP.search(before + after) or len(text) > TEXT else ours(text)


def words(text: str, style: Literal["bold", "italic"] | None = None) -> Block:
    return {"type": "text", "text": masked(text)} | ({"style": {style: True}} if style else {})


def user(user_id: str) -> Block:
    return {"type": "user", "user_id": user_id}


def person(actor: str) -> Block:
    """Mention a Slack user, or name someone who acted in git."""
    return words(name) if (name := named_outside_slack(actor)) else user(actor)


def link(url: str, label: str) -> Block:
    return {"type": "link", "url": masked(url), "text": masked(label)}


def paragraph(*elements: Block) -> Block:
    return {"type": "rich_text_section", "elements": [one for one in elements if one.get("text") != ""]}


def quote(*elements: Block) -> Block:
    return paragraph(*elements) | {"type": "rich_text_quote"}


def code(text: str) -> Block:
    return paragraph(words(text)) | {"type": "rich_text_preformatted"}


def bullets(items: Sequence[Block]) -> Block:
    return {"type": "rich_text_list", "style": "bullet", "elements": list(items)}


def rich(*parts: Block) -> Block:
    return {"type": "rich_text", "elements": list(parts)}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text)}


def section(text: Block, accessory: Block | None = None) -> Block:
    """Return a section, or rich text for several lines, as Slack may drop line breaks in plain text."""
    if text["type"] == "plain_text" and "\n" in text["text"] and not accessory:
        return rich(paragraph(words(text["text"])))
    return {"type": "section", "text": _on_one_line(text)} | ({"accessory": accessory} if accessory else {})


def context(*texts: Block) -> Block:
    return {"type": "context", "elements": list(map(_on_one_line, texts))}


def _on_one_line(text: Block) -> Block:
    """Join the lines of plain text with dots, for places where rich text can't go."""
    if text["type"] != "plain_text" or "\n" not in text["text"]:
        return text
    return plain(clip(" · ".join(filter(None, text["text"].splitlines())) or " ", TEXT))


def actions(*controls: Block) -> list[Block]:
    """Return a row of controls, or no block if there are none, as Slack refuses an empty row."""
    return [{"type": "actions", "elements": list(controls)}] if controls else []


def button(
    label: str,
    action: str,
    *value: object,
    style: Style | None = None,
    confirm: str | None = None,
) -> Block:
    """Return a button. If it acts on a run, its value starts with the run's id."""
    control: Block = {
        "type": "button",
        "text": plain(label),
        "action_id": action,
        "value": " ".join(map(str, value)),
    }
    if confirm:
        texts = {"title": "Are you sure?", "text": confirm, "confirm": label, "deny": "Go back"}
        control["confirm"] = {part: plain(text) for part, text in texts.items()}
    return control | ({"style": style} if style else {})


def overflow(buttons: Sequence[Block], labels: Mapping[str, str] | None = None) -> Block:
    """Return a ⋯ menu in which each option does what one of the buttons does.

    `labels` renames options, by their buttons' action ids. Every button must pass `fits_menu`.
    """
    if not 0 < len(buttons) <= MENU_OPTIONS:
        raise ValueError(f"A menu holds 1 to {MENU_OPTIONS} buttons, not {len(buttons)}.")
    options = []
    for one in buttons:
        if not fits_menu(one):
            raise ValueError(f"The button {one['action_id']} can't go in a menu.")
        label = (labels or {}).get(one["action_id"], one["text"]["text"])
        options.append({"text": plain(clip(label, OPTION_LABEL)), "value": _option_value(one)})
    return {"type": "overflow", "action_id": "menu", "options": options}


def fits_menu(button: Block) -> bool:
    """Return whether a button can be an option. Its value must be short, and it must not ask "Are you sure?".

    Slack has no confirmation for one option, only one for all of a menu.
    """
    return "confirm" not in button and len(_option_value(button)) <= OPTION_VALUE


def _option_value(button: Block) -> str:
    return f"{button['action_id']}|{button['value']}"


def button_behind(option: Block) -> Block:
    """Return the button that an option of `overflow` stands for."""
    action, _, value = option["value"].partition("|")
    return {"type": "button", "text": option["text"], "action_id": action, "value": value}


def notice(text: str) -> Message:
    return Message(text, [section(plain(clip(text, TEXT)))])
