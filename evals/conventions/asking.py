"""A model agent asks for the reply that it declares, which is what its golden cases are tried against."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evals.conventions.code import Code
from evals.conventions.references import calls_to, handed_over, leading_to, named
from evals.conventions.roster import BASE, Agent
from evals.conventions.scopes import Site
from evals.conventions.violation import Violation


def check(code: Code, agents: Sequence[Agent]) -> Iterator[Violation]:
    asks = _made_by(code, agents, _on_context(code, "ask"))
    talks = _made_by(code, agents, _on_context(code, "converse"))
    tools = _made_by(
        code, agents, [*calls_to(code, "agents.tools.tool"), *calls_to(code, "agents.tools.Tool")]
    )
    for agent in agents:
        if agent.tier:
            yield from _reply(code, agent, agent.tier, asks[agent], talks[agent], tools[agent])
            continue
        for call in (*asks[agent], *talks[agent]):
            wrong = f"{agent.cls.name} has no tier, and asks a model here"
            yield call.breaks("tier", wrong, f"give {agent.cls.name} a `tier`, or do this in plain code")


def _reply(
    code: Code, agent: Agent, tier: Site, asks: list[Site], talks: list[Site], tools: list[Site]
) -> Iterator[Violation]:
    name, declared = agent.cls.name, code.setting(agent.cls, "reply")
    if not (asks or talks):
        wrong = f"{name} has a tier, and never asks a model"
        yield tier.breaks("tier", wrong, "call ctx.ask or ctx.converse, or remove the tier and the prompt")
    if not (declared and (reply := {one for one in code.scopes(declared) if one.is_class})):
        fix = "set `reply` to the class that it asks for, or to that of the tool that hands in its work"
        yield (declared or agent.cls).breaks("reply", f"{name} has a tier, and declares no reply", fix)
        return
    for call in asks:
        for other in set(code.scopes(call.argument(0, "reply"))) - reply:
            wrong = f"{name} declares {declared.text} as its reply, and asks for {other.name}"
            yield call.breaks("reply", wrong, f"ask for {declared.text}, or set `reply = {other.name}`")
    endings = {
        form
        for tool in tools
        if _may_finish(code, tool)
        for form in code.scopes(tool.argument(1, "arguments"))
    }
    if talks and not reply & endings:
        wrong = f"no tool of {name} hands in its work as {declared.text}"
        choices = " or ".join(sorted(form.name for form in endings)) or "the arguments of the tool that does"
        yield declared.breaks("reply", wrong, f"set `reply` to {choices}")


def _may_finish(code: Code, tool: Site) -> bool:
    handlers = (one for site in handed_over(code, tool.argument(2, "use")) for one in code.scopes(site))
    results = [getattr(one.node, "returns", None) for one in handlers]
    return not results or any(not result or "Finished" in ast.unparse(result) for result in results)


def _on_context(code: Code, method: str) -> Iterator[Site]:
    door = code.find(f"{BASE}.Context.{method}")
    for site in filter(_among_agents, named(code, method)):
        if door in code.scopes(site) or site.text.endswith(f"ctx.{method}"):
            yield code.index.calls.get(site.node, site)


def _made_by(code: Code, agents: Sequence[Agent], calls: Iterable[Site]) -> dict[Agent, list[Site]]:
    """In its own methods, or in whatever they lead to."""
    methods = {agent: set(code.methods(agent.cls).values()) for agent in agents}
    made: dict[Agent, list[Site]] = {agent: [] for agent in agents}
    heirs = Counter(method for own in methods.values() for method in own)
    for call in filter(_among_agents, calls):
        # What a base class calls on `self` is each heir's own, and must not be put down to the others.
        leading = leading_to(
            code,
            [call.scope],
            lambda site: (
                _among_agents(site) and not (heirs[site.scope] > 1 and site.text.startswith("self."))
            ),
        )
        for agent in agents:
            if methods[agent] & leading.keys():
                made[agent].append(call)
    return made


def _among_agents(site: Site) -> bool:
    return site.scope.within("agents")
