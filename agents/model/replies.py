"""From what Claude sent to a typed reply."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue, ValidationError
from pydantic_core import from_json

from agents.base import Reply, Unworkable

if TYPE_CHECKING:
    from anthropic.types import Message

Schema = Mapping[str, Any]

UNFINISHED = {
    "max_tokens": "Claude's reply was cut off at its length limit. "
    "Retry, and if it happens again, send the material in shorter parts.",
    "model_context_window_exceeded": "The material left Claude no room to reply. Send it in shorter parts.",
    "refusal": "Claude declined to answer, as harmless talk of security or biology can make it do. "
    "Retry, or send the material without that passage.",
    "schema_enforcement_failed": "Claude could not keep its reply in the required form. Retry.",
}
PROBLEMS_SHOWN = 20


class Invalid(Exception):
    """Lists a reply's faults for Claude to repair. It may quote a meeting, so it is for no other reader."""


def require_finished(stop_reason: str | None) -> None:
    """An unfinished reply can still be valid JSON, so this comes before `validated`."""
    if stop_reason != "end_turn":
        unexpected = f"Claude stopped before it had answered ({stop_reason}). Retry."
        raise Unworkable(UNFINISHED.get(str(stop_reason), unexpected))


def as_it_came(message: "Message") -> list[dict[str, Any]]:
    """Claude's turn, to be sent back with its thinking: newer models reject an edited history."""
    return [
        block.to_dict(exclude_none=True)
        for block in message.content
        if block.type != "text" or block.text.strip()
    ]


def validated(text: str, reply: type[Reply], schema: Schema) -> Reply:
    try:
        value = _recased(json.loads(text), [schema], schema.get("$defs", {}))
        return reply.model_validate_json(json.dumps(value))
    except json.JSONDecodeError as error:
        raise Invalid(f"- It is not JSON: {error}") from None
    except ValidationError as error:
        problems = (
            f"- {'.'.join(map(str, problem['loc'])) or 'The reply'}: {problem['msg']}"
            for problem in error.errors()[:PROBLEMS_SHOWN]
        )
        raise Invalid("\n".join(problems)) from None


def opening_of(unfinished: str, opening: type[Reply]) -> Reply | None:
    """None until all its fields are whole, which a field is once the next has begun."""
    try:
        fields = from_json(unfinished, allow_partial=True)
        whole = list(fields.items())[:-1] if isinstance(fields, dict) else []
        return opening.model_validate_json(json.dumps(dict(whole)))
    except ValueError:
        return None


def _recased(value: JsonValue, schemas: Sequence[Schema], definitions: Schema) -> JsonValue:
    """Some models change the case of an enum's value. Put it back, and leave free text alone."""
    options = list(_alternatives(schemas, definitions))
    if isinstance(value, dict):
        fields = [option.get("properties", {}) for option in options]
        return {
            name: _recased(item, [field[name] for field in fields if name in field], definitions)
            for name, item in value.items()
        }
    if isinstance(value, list):
        items = [option["items"] for option in options if "items" in option]
        return [_recased(item, items, definitions) for item in value]
    if isinstance(value, str) and not any(option.get("type") == "string" for option in options):
        choices = (choice for option in options for choice in option.get("enum", [option.get("const")]))
        meant = {choice for choice in choices if isinstance(choice, str) and choice.lower() == value.lower()}
        return meant.pop() if len(meant) == 1 else value
    return value


def _alternatives(schemas: Sequence[Schema], definitions: Schema) -> Iterator[Schema]:
    for schema in schemas:
        if "$ref" in schema:
            yield from _alternatives([definitions[schema["$ref"].removeprefix("#/$defs/")]], definitions)
        elif "anyOf" in schema:
            yield from _alternatives(schema["anyOf"], definitions)
        else:
            yield schema
