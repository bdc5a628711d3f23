"""Describes an agent's tools to Claude, and turns its calls into results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from anthropic.types import ToolParam, ToolUseBlock

from agents.base import Result
from agents.model.replies import Invalid, validated
from agents.model.schemas import schema_of
from agents.text.credentials import masked
from agents.tools import Finished, Misuse, Tool

LONGEST_RESULT = 60_000
"""The most characters in a tool's result. Every later turn pays for it again."""


@dataclass(frozen=True)
class Output:
    text: str
    is_error: bool = False


class Toolbox(Generic[Result]):
    def __init__(self, tools: Sequence[Tool[Result]]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self.definitions = [_definition(tool) for tool in tools]

    def use(self, call: ToolUseBlock) -> Output | Finished[Result]:
        tool = self._tools.get(call.name)
        if tool is None:
            return Output(
                f"There is no tool {call.name}. There are: {', '.join(self._tools)}.", is_error=True
            )
        try:
            arguments = validated(json.dumps(call.input), tool.arguments, schema_of(tool.arguments))
            result = tool.use(arguments)
        except Invalid as problems:
            return Output(_fit(f"These arguments could not be used:\n{problems}"), is_error=True)
        except Misuse as misuse:
            return Output(_fit(str(misuse)), is_error=True)
        return result if isinstance(result, Finished) else Output(_fit(result))


def _definition(tool: Tool[Result]) -> ToolParam:
    schema = schema_of(tool.arguments)
    description = schema.pop("description", "")
    return {"name": tool.name, "description": description, "input_schema": schema, "strict": tool.strict}


def _fit(text: str) -> str:
    """Mask a result, and then shorten it.

    The API takes neither a blank error nor the surrogates that stand for a file name's stray bytes.
    """
    text = masked(text)
    if (excess := len(text) - LONGEST_RESULT) > 0:
        half = LONGEST_RESULT // 2
        text = f"{text[:half]}\n[{excess:,} characters left out. Ask for a smaller part.]\n{text[-half:]}"
    return text.encode(errors="replace").decode() if text.strip() else "(no output)"
