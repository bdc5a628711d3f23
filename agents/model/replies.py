"""Validates what Claude sent, and turns it into a typed reply."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue, ValidationError

from agents.base import Reply, Unworkable

if TYPE_CHECKING:
    from anthropic.types import Message

Schema = Mapping[str, Any]

UNFINISHED = {
    "max_tokens": "Claude's reply was cut off at its length limit. "
    "Retry, and if it happens again, send the material in shorter parts.",
    "model_context_window_exceeded": "The material left Claude no room to reply. Send it in shorter parts.",
    "schema_enforcement_failed": "Claude could not keep its reply in the required form. Retry.",
}
SENSITIVE_TOPICS = {
    "cyber": "computer security",
    "cryptanalysis": "cryptography",
    "bio": "biology",
    "frontier_llm": "AI research",
}
PROBLEMS_SHOWN = 20


class Invalid(Exception):
    """A reply is not in the required form.

    The message lists its faults for Claude to repair. It may quote a meeting, so it is for no other reader.
    """


def require_finished(message: "Message") -> None:
    """Raise Unworkable if the reply was refused or cut off.

    An unfinished reply can still be valid JSON, so this comes before `validated`.
    """
    if (reason := message.stop_reason) == "refusal":
        raise Unworkable(refusal(message))
    if reason != "end_turn":
        unexpected = f"Claude stopped before it had answered ({reason}). Retry."
        raise Unworkable(UNFINISHED.get(str(reason), unexpected))


def refusal(message: "Message") -> str:
    """Describe a refusal by its category. The API's explanation is left out, as it may quote the request."""
    category = message.stop_details and message.stop_details.category
    declined = f"Claude declined to answer ({category})" if category else "Claude declined to answer"
    if category == "reasoning_extraction":
        return (
            f"{declined}, as it was asked to write out its own reasoning. Retrying alone will not help: "
            "take that request out of the prompt, the note or the material."
        )
    topic = SENSITIVE_TOPICS.get(str(category))
    why = f", as harmless work on {topic} can make it do" if topic else ""
    return f"{declined}{why}. Retry, or leave out the passage that it may object to."


def content_blocks(message: "Message") -> list[dict[str, Any]]:
    """Return Claude's turn, to be sent back with its thinking: newer models reject an edited history."""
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


def _recased(value: JsonValue, schemas: Sequence[Schema], definitions: Schema) -> JsonValue:
    """Restore the case of an enum's values, which some models change. Free text is left alone."""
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
