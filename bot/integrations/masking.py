"""Masks credentials in the prose that comes from trackers and forges, and in what is sent to them."""

import re
from collections.abc import Callable
from typing import Any

from agents.text.credentials import MASK, masked, spans_in

_PROSE = re.compile(r"title|summary|body|description|message|environment|customfield_\d+")
_MARKED_UP = ("body", "description")
_CHARACTER = re.compile(r"\u200b*(?:\\(?=[!-/:-@\[-`{-~]))?([^\u200b])")
"""One character as it is read, with what was put before it to keep it from being markup."""


class Spliced(str):
    """People's text with our masked part in it. It is sent as it is, so that theirs is never changed."""


def incoming(data: Any) -> Any:
    """Mask the credentials in a reply's JSON."""
    return _each_prose(data, lambda _, text: masked(text))


def outgoing(data: Any) -> Any:
    """Mask the credentials in a request's JSON. Records that an earlier release stored may hold some."""
    return _each_prose(
        data, lambda field, text: masked_markup(text) if field in _MARKED_UP else masked_plain(text)
    )


def masked_markup(text: str) -> str:
    """Mask credentials in Markdown or wiki markup, in which the mask's brackets would make a link."""
    return masked_plain(text, MASK.replace("[", r"\[").replace("]", r"\]"))


def masked_plain(text: str, mask: str = MASK) -> str:
    """Mask credentials in text as it will be read. Our backslashes and zero-width spaces would hide them."""
    characters = list(_CHARACTER.finditer(text))
    for start, end in reversed(spans_in("".join(one[1] for one in characters))):
        text = text[: characters[start].start()] + mask + text[characters[end - 1].end() :]
    return text


def _each_prose(data: Any, change: Callable[[str, str], str], field: str = "") -> Any:
    if isinstance(data, dict):
        return {name: _each_prose(value, change, name) for name, value in data.items()}
    if isinstance(data, list):
        return [_each_prose(value, change, field) for value in data]
    if isinstance(data, str) and not isinstance(data, Spliced) and _PROSE.fullmatch(field):
        return change(field, data)
    return data
