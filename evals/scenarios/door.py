"""Stands in for Claude. Prompts are filled in, replies validated and tools run as they are with the API."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from agents.base import Failure, Reply, Result, Tier
from agents.model import Checkpoint, Claude, LoopLimits, Meter
from agents.prompting.template import Prompt
from agents.tools import Finished, Halt, Misuse, Progress, Tool
from evals.scenarios.given import Given
from evals.scenarios.trail import Trail


class ScriptedClaude(Claude):
    def __init__(self, given: Given, trail: Trail) -> None:
        self._replies, self._trail = given.replies, trail
        self.agent = ""
        """Whose step is running."""

    def ask(
        self,
        tier: Tier,
        prompt: Prompt,
        material: Mapping[str, object],
        reply: type[Reply],
        meter: Meter,
        alive: Callable[[], bool] = lambda: True,
    ) -> Reply:
        self._take(prompt, material)
        try:
            return reply.model_validate(self._next())
        except ValidationError as error:
            raise self._amiss(f"does not fit {reply.__name__}: {problem_in(error)}") from None

    def converse(
        self,
        tier: Tier,
        prompt: Prompt,
        material: Mapping[str, object],
        tools: Sequence[Tool[Result]],
        meter: Meter,
        checkpoint: Checkpoint,
        limits: LoopLimits,
        progress: Progress | None = None,
    ) -> Result:
        self._take(prompt, material)
        offered = {tool.name: tool for tool in tools}
        for _ in range(limits.turns):
            for name, arguments in self._next().items():
                if name not in offered:
                    raise self._amiss(f"calls {name}, and its tools are {', '.join(offered)}")
                try:
                    result = offered[name].use(offered[name].arguments.model_validate(arguments))
                except ValidationError as error:
                    raise self._amiss(f"does not fit {name}: {problem_in(error)}") from None
                except Misuse as misuse:
                    raise self._amiss(f"misuses {name}: {misuse}") from None
                except Halt as halt:
                    raise Failure(str(halt)) from halt
                if isinstance(result, Finished):
                    return result.result
        raise self._amiss("never calls a tool that ends the work")

    def _take(self, prompt: Prompt, material: Mapping[str, object]) -> None:
        prompt.render(material)
        self._trail.prompts.append((self.agent, "\n".join((prompt.source, *prompt.includes.values()))))

    def _next(self) -> Mapping[str, Any]:
        reply = self._replies.get(self.agent, [])
        if isinstance(reply, list):
            if self._trail.calls[self.agent] == len(reply):
                raise self._amiss(f"is missing: it asks more often than the {len(reply)} given")
            reply = reply[self._trail.calls[self.agent]]
            self._trail.calls[self.agent] += 1
        if isinstance(reply, str):
            raise Failure(reply)
        return reply

    def _amiss(self, how: str) -> Failure:
        self._trail.mishaps.append(f"the reply for {self.agent} {how}")
        return Failure(self._trail.mishaps[-1])


def problem_in(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
    return ": ".join(filter(None, (place.removesuffix(".[key]"), cause.removeprefix("Value error, "))))
