"""Refuses the requests that the real API refuses."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from evals.messages_api.answers import THINKING, HttpError
from evals.messages_api.request import Json, Request, blocks

CONTEXT_WINDOWS = {
    **dict.fromkeys(("claude-opus-5-6", "claude-opus-5-5", "claude-opus-5", "claude-opus-4-6"), 1_000_000),
    **dict.fromkeys(("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-sonnet-5"), 1_000_000),
    **dict.fromkeys(("claude-sonnet-4-6", "claude-fable-5-2", "claude-haiku-5-5"), 1_000_000),
    "claude-haiku-4-5": 200_000,
}
FIELDS = {"model", "messages", "max_tokens", "system", "stream", "output_config", "tools", "tool_choice"}
FIELDS |= {"cache_control", "metadata", "stop_sequences", "thinking"}
UNSUPPORTED_KEYWORDS = {"oneOf", "not", "minimum", "maximum", "minLength", "maxLength", "maxItems"}
TOOL_FIELDS = {"name", "description", "input_schema", "strict", "cache_control"}
WORKSPACE_HEADER = "anthropic-workspace-id"
NEED_RETENTION = ("claude-opus-5-6",)


@dataclass(frozen=True)
class Account:
    """How the key and its organisation are set up, for which a request may also be refused.

    The opening of the spend limit's message is documented. The other messages are made up.
    """

    workspace: str = "wrkspc_standin"
    key_spans_workspaces: bool = False
    at_spend_limit: bool = False
    retains_data: bool = True

    def check(self, request: Request) -> None:
        named = request.headers.get(WORKSPACE_HEADER)
        if named is None and self.key_spans_workspaces:
            raise HttpError(
                400, message=f"{WORKSPACE_HEADER} is required for a key that is not tied to a workspace."
            )
        if named not in (None, self.workspace):
            raise HttpError(400, message=f"{WORKSPACE_HEADER} does not name a workspace of this key.")
        if self.at_spend_limit:
            raise HttpError(400, message="You have reached your specified API usage limits.")
        if request.model in NEED_RETENTION and not self.retains_data:
            raise HttpError(400, message="This model needs data retention to be enabled.")


def _require(condition: object, message: str, status: int = 400) -> None:
    if not condition:
        raise HttpError(status, message=message)


def parsed(raw: bytes, headers: Mapping[str, str]) -> Request:
    with suppress(ValueError):
        if isinstance(body := json.loads(raw), dict):
            return Request(body, headers)
    raise HttpError(400, message="The body is not a JSON object")


def check(request: Request) -> None:
    body, headers = request.body, request.headers
    key = headers.get("authorization", "").removeprefix("Bearer").strip() or headers.get("x-api-key")
    _require(key, "An API key is required", 401)
    _require(headers.get("anthropic-version"), "anthropic-version: header is required")
    _require(body.keys() <= FIELDS, f"{', '.join(sorted(body.keys() - FIELDS))}: not permitted")
    _require(request.model in CONTEXT_WINDOWS, f"model: {request.model}", 404)
    try:
        _check_tools(request)
        _check_calls(request)
        _check_turns(request)
        _check_marks(request)
        _require(
            body.get("tool_choice", {}).get("type") not in ("any", "tool"), "tool_choice: cannot be forced"
        )
        _check_output(request)
        _check_schemas(request)
    except (AttributeError, KeyError, TypeError) as error:
        raise HttpError(400, message=f"The request is malformed: {error!r}") from error
    limit = body.get("max_tokens")
    _require(isinstance(limit, int) and limit > 0, "max_tokens: a positive integer is required")
    _require(body.get("stream"), "stream: the stand-in only streams")
    _require(request.input_tokens <= CONTEXT_WINDOWS[request.model], "prompt is too long")


def asks_for_reasoning(request: Request) -> bool:
    """Return whether a schema has a field called `reasoning`, for which the API may refuse to answer.

    The stand-in always does.
    """
    schemas = [request.schema, *(tool["input_schema"] for tool in request.body.get("tools", []))]
    parts = (part for schema in schemas for part in (schema, *schema.get("$defs", {}).values()))
    return any("reasoning" in part.get("properties", {}) for part in parts)


def _check_turns(request: Request) -> None:
    turns = request.body["messages"]
    _require(turns, "messages: at least one is required")
    for block in blocks(request.body.get("system") or []):
        _require(block["text"].strip(), "system: text must not be blank")
    for number, turn in enumerate(turns):
        where = f"messages.{number}"
        _require(turn["role"] in ("user", "assistant"), f"{where}: unknown role")
        _require(turn["content"], f"{where}: content must not be empty")
        for block in blocks(turn["content"]):
            if block["type"] == "text":
                _require(block["text"].strip(), f"{where}: text must not be blank")
                extra = block.keys() - {"type", "text", "cache_control", "citations"}
                _require(not extra, f"{where}: {', '.join(extra)} not permitted")
            elif block["type"] == "thinking":
                intact = (block["thinking"], block["signature"]) == (THINKING, request.signature(number))
                _require(intact, f"{where}: earlier turns were edited")


def _check_tools(request: Request) -> None:
    _require(len(set(request.tools)) == len(request.tools), "tools: names must be unique")
    for tool in request.body.get("tools", []):
        _require(re.fullmatch("[a-zA-Z0-9_-]{1,128}", tool["name"]), "tools: a name is not allowed")
        _require(tool.keys() <= TOOL_FIELDS, f"tools: {', '.join(tool.keys() - TOOL_FIELDS)} not permitted")
        schema = tool["input_schema"]
        plain = schema.get("type") == "object" and not schema.keys() & {"anyOf", "allOf", "oneOf"}
        _require(plain, "tools: input_schema must be an object")


def _check_calls(request: Request) -> None:
    every_id: list[str] = []
    waiting: list[str] = []
    for number, turn in enumerate(request.body["messages"]):
        where, content = f"messages.{number}", blocks(turn["content"])
        results = [block for block in content if block["type"] == "tool_result"]
        answered = [result["tool_use_id"] for result in results]
        _require(set(answered) <= set(waiting), f"{where}: a tool_result has an unknown id")
        _require(len(set(answered)) == len(answered), f"{where}: each tool_use takes a single result")
        _require(len(answered) == len(waiting), f"{where}: a tool_use has no tool_result")
        _require(content[: len(results)] == results, f"{where}: tool_result blocks must come first")
        for result in results:
            _require(
                result.get("content") or not result.get("is_error"), f"{where}: an error cannot be empty"
            )
        calls = [block for block in content if block["type"] == "tool_use"]
        _require(all(isinstance(call["input"], dict) for call in calls), f"{where}: input must be an object")
        _require(
            not (results if turn["role"] == "assistant" else calls), f"{where}: a block has the wrong role"
        )
        waiting = [call["id"] for call in calls]
        every_id += waiting
        _require(len(set(every_id)) == len(every_id), f"{where}: tool_use ids must be unique")
    _require(not waiting, "messages: a tool_use has no tool_result")


def _check_marks(request: Request) -> None:
    _require(
        sum(piece.marked for piece in request.pieces()) <= 4, "cache_control: at most 4 blocks may have it"
    )


def _check_output(request: Request) -> None:
    output = request.body.get("output_config", {})
    if "effort" in output:
        _require(output["effort"] in ("low", "medium", "high", "xhigh", "max"), "effort: unknown level")
        _require(request.model != "claude-haiku-4-5", "effort: not supported by this model")
    if "format" not in output:
        return
    _require(
        output["format"]["type"] == "json_schema" and request.schema, "format: a JSON schema is required"
    )
    _require(request.body["messages"][-1]["role"] == "user", "A prefill cannot be used with a schema")


def _check_schemas(request: Request) -> None:
    """Check the reply's schema and those of the strict tools, whose limits apply to them together."""
    strict = [tool["input_schema"] for tool in request.body.get("tools", []) if tool.get("strict")]
    _require(len(strict) <= 20, "tools: more than 20 are strict")
    parts = [
        part
        for schema in (request.schema, *strict)
        for part in _schema_parts(schema, schema.get("$defs", {}), ())
    ]
    for part in parts:
        _require(not part.keys() & UNSUPPORTED_KEYWORDS, f"schema: {part.keys() & UNSUPPORTED_KEYWORDS}")
        _require(part.get("minItems", 0) in (0, 1), "schema: minItems must be 0 or 1")
        if part.get("type") == "object":
            _require(part.get("additionalProperties") is False, "schema: additionalProperties must be false")
    optional = sum(len(part.get("properties", {}).keys() - part.get("required", [])) for part in parts)
    _require(optional <= 24, "schema: more than 24 optional fields")
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    _require(unions <= 16, "schema: more than 16 union-typed fields")


def _schema_parts(schema: Json, definitions: Json, within: tuple[str, ...]) -> Iterator[Json]:
    yield schema
    if reference := schema.get("$ref"):
        _require(reference != "#" and reference not in within, "schema: recursion is not supported")
        yield from _schema_parts(definitions[reference.split("/")[-1]], definitions, (*within, reference))
    items = [schema["items"]] if "items" in schema else []
    for part in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *schema.get("allOf", ()),
        *items,
    ):
        yield from _schema_parts(part, definitions, within)
