"""Stands in for Claude. Prompts are filled in, replies validated and tools run as they are with the API."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from agents.base import Failure, Reply, Result, Tier
from agents.model import Checkpoint, Claude, LoopLimits, Meter
from agents.prompting.template import Prompt
from agents.tools import Finished, Halt, Misuse, Progress, Question, Tool
from evals.scenarios.given import Given, describe_error
from evals.scenarios.trace import Trace


class FakeClaude(Claude):
    def __init__(self, given: Given, trace: Trace) -> None:
        self._replies, self._trace = given.replies, trace
        self.agent = ""
        """The agent whose step is running."""

    def ask(
        self,
        tier: Tier,
        prompt: Prompt,
        material: Mapping[str, object],
        reply: type[Reply],
        meter: Meter,
        alive: Callable[[], bool] = lambda: True,
        longest: int | None = None,
    ) -> Reply:
        self._render(prompt, material)
        try:
            return reply.model_validate(self._next())
        except ValidationError as error:
            raise self._bad_reply(f"does not fit {reply.__name__}: {describe_error(error)}") from None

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
        self._render(prompt, material)
        offered = {tool.name: tool for tool in tools}
        for _ in range(limits.turns):
            for name, arguments in self._next().items():
                if name not in offered:
                    raise self._bad_reply(f"calls {name}, and its tools are {', '.join(offered)}")
                try:
                    result = offered[name].use(offered[name].arguments.model_validate(arguments))
                except ValidationError as error:
                    raise self._bad_reply(f"does not fit {name}: {describe_error(error)}") from None
                except Misuse as misuse:
                    raise self._bad_reply(f"misuses {name}: {misuse}") from None
                except Question:
                    raise
                except Halt as halt:
                    raise Failure(str(halt)) from halt
                if isinstance(result, Finished):
                    return result.result
        raise self._bad_reply("never calls a tool that ends the work")

    def _render(self, prompt: Prompt, material: Mapping[str, object]) -> None:
        prompt.render(material)
        self._trace.prompts.append((self.agent, "\n".join((prompt.source, *prompt.includes.values()))))

    def _next(self) -> Mapping[str, Any]:
        reply = self._replies.get(self.agent, [])
        if isinstance(reply, list):
            if self._trace.calls[self.agent] == len(reply):
                raise self._bad_reply(f"is missing: it asks more often than the {len(reply)} given")
            reply = reply[self._trace.calls[self.agent]]
            self._trace.calls[self.agent] += 1
        if isinstance(reply, str):
            raise Failure(reply)
        return reply

    def _bad_reply(self, how: str) -> Failure:
        self._trace.errors.append(f"the reply for {self.agent} {how}")
        return Failure(self._trace.errors[-1])
