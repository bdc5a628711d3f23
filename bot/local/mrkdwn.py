"""Parses Slack's markup into rich text. The page draws the result, and tests read their words from it."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from bot.local.models import Json

STYLES = {"*": "bold", "_": "italic", "~": "strike"}
TOKEN = re.compile(
    r"""
      <(?P<target>[^<>|\s]+)(?:\|(?P<label>[^<>]*))?>
    | `(?P<code>[^`\n]+)`
    | (?<![^\W_])(?P<mark>[*_~])(?P<styled>(?=\S)(?:<[^<>\n]*>|[^<\n])+?)(?P=mark)(?![^\W_])
    | (?P<url>\bhttps?://[^\s<>]*[^\s<>.,;:!?)])
    | (?<!\w)@(?P<range>here|channel|everyone)\b
    """,
    re.VERBOSE,
)
QUOTE = re.compile(r"^(?:>|&gt;) ?")


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def parse(text: str, urls: bool = True, names: bool = False) -> list[Json]:
    """Return the elements of a rich_text block. The flags make bare addresses and @channel live."""
    parts = []
    for index, piece in enumerate(re.split(r"\n?```\n?(.+?)\n?```\n?", text, flags=re.DOTALL)):
        if index % 2:
            parts.append(
                {"type": "rich_text_preformatted", "elements": list(_runs(piece, False, False, True))}
            )
            continue
        for quoted, lines in groupby(piece.split("\n"), lambda line: bool(QUOTE.match(line))):
            if runs := list(_runs("\n".join(QUOTE.sub("", line) for line in lines), urls, names)):
                parts.append({"type": "rich_text_quote" if quoted else "rich_text_section", "elements": runs})
    return parts


def _runs(text: str, urls: bool, names: bool, code: bool = False) -> Iterator[Json]:
    position = 0
    for token in TOKEN.finditer(text):
        if runs := _meaning(token, urls, names, code):
            yield from _literal(text[position : token.start()])
            yield from runs
            position = token.end()
    yield from _literal(text[position:])


def _meaning(token: re.Match[str], urls: bool, names: bool, code: bool) -> list[Json]:
    """Return a token's rich text, or nothing if it stays literal. Angle brackets are live even in code."""
    if token["target"]:
        return _bracketed(token["target"], token["label"])
    if token["code"]:
        return _styled(_runs(token["code"], False, False, code=True), "code")
    if token["mark"] and code:
        return [
            *_literal(token["mark"]),
            *_runs(token["styled"], False, False, True),
            *_literal(token["mark"]),
        ]
    if token["mark"]:
        return _styled(_runs(token["styled"], urls, names), STYLES[token["mark"]])
    if token["url"]:
        return [{"type": "link", "url": unescape(token["url"])}] if urls else []
    return [{"type": "broadcast", "range": token["range"]}] if names else []


def _bracketed(target: str, label: str | None) -> list[Json]:
    sigil, name = target[0], target[1:]
    if sigil == "@":
        return [{"type": "user", "user_id": name}]
    if sigil == "#":
        return [{"type": "channel", "channel_id": name}]
    if sigil == "!":
        return [{"type": "broadcast", "range": name}] if name in ("here", "channel", "everyone") else []
    if ":" not in target:
        return []
    return [{"type": "link", "url": unescape(target)} | ({"text": unescape(label)} if label else {})]


def _literal(text: str) -> list[Json]:
    return [{"type": "text", "text": unescape(text)}] if text else []


def _styled(runs: Iterator[Json], style: str) -> list[Json]:
    return [run | {"style": run.get("style", {}) | {style: True}} for run in runs]
