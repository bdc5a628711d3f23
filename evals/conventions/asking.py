"""A model agent asks for the reply that it declares, which is what its golden cases are tried against."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evals.conventions.code import Code
from evals.conventions.references import calls_to, handed_over, leading_to, named, passed_as
from evals.conventions.roster import BASE, Agent
from evals.conventions.scopes import Site
from evals.conventions.violation import Violation


def check(code: Code, agents: Sequence[Agent]) -> Iterator[Violation]:
    asking, talking = list(_on_context(code, "ask")), list(_on_context(code, "converse"))
    tools = [*calls_to(code, "agents.tools.tool"), *calls_to(code, "agents.tools.Tool")]
    replies = [form for call in asking for form in passed_as(code, call.argument(0, "reply"))]
    finishing = (tool.argument(1, "arguments") for tool in tools if _may_finish(code, tool))
    endings = [form for site in finishing for form in passed_as(code, site)]
    made = _made_by(code, agents, {*asking, *talking, *replies, *endings})
    for agent in agents:
        name, own = agent.cls.name, made[agent]
        calls = own.intersection((*asking, *talking))
        if not agent.tier:
            wrong, fix = (
                f"{name} has no tier, and asks a model here",
                f"give {name} a `tier`, or use plain code",
            )
            yield from (call.breaks("tier", wrong, fix) for call in calls)
            continue
        if not calls:
            fix = "call ctx.ask or ctx.converse, or remove the tier and the prompt"
            yield agent.tier.breaks("tier", f"{name} has a tier, and never asks a model", fix)
        ends = own.intersection(endings) if own.intersection(talking) else None
        yield from _reply(code, agent, own.intersection(replies), ends)


def _reply(code: Code, agent: Agent, asked: set[Site], endings: set[Site] | None) -> Iterator[Violation]:
    """`endings` is None for an agent with no tool loop."""
    name, declared = agent.cls.name, code.setting(agent.cls, "reply")
    if not (declared and (reply := {one for one in code.scopes(declared) if one.is_class})):
        fix = "set `reply` to the class that it asks for, or to that of the tool that hands in its work"
        yield (declared or agent.cls).breaks("reply", f"{name} has a tier, and declares no reply", fix)
        return
    for site in asked:
        for other in set(code.scopes(site)) - reply:
            wrong = f"{name} declares {declared.text} as its reply, and asks for {other.name}"
            yield site.breaks("reply", wrong, f"ask for {declared.text}, or set `reply = {other.name}`")
    forms = {form for site in endings or () for form in code.scopes(site)}
    if endings is not None and not reply & forms:
        wrong = f"no tool of {name} hands in its work as {declared.text}"
        choices = " or ".join(sorted(form.name for form in forms)) or "the arguments of the tool that does"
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


def _made_by(code: Code, agents: Sequence[Agent], sites: Iterable[Site]) -> dict[Agent, set[Site]]:
    """In its own methods, or in whatever they lead to."""
    methods = {agent: set(code.methods(agent.cls).values()) for agent in agents}
    made: dict[Agent, set[Site]] = {agent: set() for agent in agents}
    heirs = Counter(method for own in methods.values() for method in own)
    for one in filter(_among_agents, sites):
        # What a base class calls on `self` is each heir's own, and must not be put down to the others.
        leading = leading_to(
            code,
            [one.scope],
            lambda site: (
                _among_agents(site) and not (heirs[site.scope] > 1 and site.text.startswith("self."))
            ),
        )
        for agent in agents:
            if methods[agent] & leading.keys():
                made[agent].add(one)
    return made


def _among_agents(site: Site) -> bool:
    return site.scope.within("agents")
