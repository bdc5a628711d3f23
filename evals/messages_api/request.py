"""A request for a message, with the views of it that tests and the stand-in need."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool


@dataclass(frozen=True)
class Piece:
    """A tool, or a block of the system prompt or of a turn."""

    identity: str
    """Its whole content, less its cache mark."""
    characters: int
    marked: bool


@dataclass(frozen=True)
class Request:
    body: Json
    headers: Mapping[str, str]
    """By lower-case name."""

    @property
    def model(self) -> str:
        return str(self.body.get("model"))

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def user(self) -> str:
        """Every user turn, with its tool results, so that a repair still shows the material."""
        return "\n\n".join(_text(turn["content"]) for turn in self.body["messages"] if turn["role"] == "user")

    @property
    def schema(self) -> Json:
        """The reply's JSON schema, or an empty one if the request has none."""
        return dict(self.body.get("output_config", {}).get("format", {}).get("schema", {}))

    @property
    def title(self) -> str:
        """The name of the reply's class, which tells one agent's request from another's."""
        return str(self.schema.get("title", ""))

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def turn(self) -> int:
        """How many assistant turns there have been."""
        return sum(turn["role"] == "assistant" for turn in self.body["messages"])

    @property
    def results(self) -> list[ToolResult]:
        """The tool results in the last turn."""
        return [
            ToolResult(_text(block.get("content", "")), block.get("is_error", False))
            for block in blocks(self.body["messages"][-1]["content"])
            if block["type"] == "tool_result"
        ]

    @property
    def input_tokens(self) -> int:
        """All of its tokens, whether cached or not."""
        schema = len(json.dumps(self.schema)) if self.schema else 0
        return tokens(schema + sum(piece.characters for piece in self.pieces()))

    def pieces(self, before_turn: int | None = None) -> Iterator[Piece]:
        """Yield its tools and blocks in the order in which the model reads them."""
        for tool in self.body.get("tools", []):
            yield _piece("tools", tool)
        for block in blocks(self.body.get("system") or []):
            yield _piece("system", block)
        for turn in self.body["messages"][:before_turn]:
            for block in blocks(turn["content"]):
                yield _piece(turn["role"], block)

    def signature(self, turn: int) -> str:
        """Return a hash of all that came before a turn, so that an edited history is noticed."""
        return hashlib.sha256("".join(piece.identity for piece in self.pieces(turn)).encode()).hexdigest()


def blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def tokens(characters: int) -> int:
    return math.ceil(characters / 4)


def _text(content: str | list[Json]) -> str:
    return "\n".join(
        block["text"] if block["type"] == "text" else _text(block.get("content", ""))
        for block in blocks(content)
        if block["type"] in ("text", "tool_result")
    )


def _piece(place: str, block: Json) -> Piece:
    bare = {name: value for name, value in block.items() if name != "cache_control"}
    match block.get("type"):
        case "text" | "tool_result":
            read = _text([block])
        case "thinking":
            read = block["thinking"]
        case "tool_use":
            read = json.dumps(block["input"], ensure_ascii=False)
        case _:
            read = json.dumps(bare)
    return Piece(json.dumps([place, bare], sort_keys=True), len(read), "cache_control" in block)
