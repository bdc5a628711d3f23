"""Every agent says what it is and what it produces, and something sets it off."""

import ast
from collections.abc import Iterator, Sequence

from evals.conventions.code import Code
from evals.conventions.roster import Agent, classes_of
from evals.conventions.table import FILE, Table
from evals.conventions.violation import Violation


def check(code: Code, agents: Sequence[Agent], table: Table) -> Iterator[Violation]:
    routed = {cls for route in table.routes for site in route.agents for cls in classes_of(code, site)}
    # Of two with one name, the one in no route is likelier to be the copy.
    first: dict[str | None, Agent] = {}
    for agent in sorted(agents, key=lambda agent: agent.cls not in routed):
        yield from _name(code, agent, first.setdefault(agent.name, agent))
        yield from _group(code, agent)
        yield from _produces(code, agent)
        if agent.cls not in routed:
            wrong = f"no route runs {agent.cls.name}"
            yield agent.cls.breaks("trigger", wrong, f"add it to a route in {FILE}, or delete it")


def _name(code: Code, agent: Agent, first: Agent) -> Iterator[Violation]:
    cls = agent.cls
    where = code.setting(cls, "name") if "name" in cls.bindings else None
    if not agent.name:
        yield (where or cls).breaks("name", f"{cls.name} has no name", 'set `name = "..."`, in plain text')
    elif first is not agent:
        wrong = f'"{agent.name}" is also the name of {first.cls.name} in {first.cls.file}'
        yield (where or cls).breaks("name", wrong, f"give {cls.name} a name of its own")


def _group(code: Code, agent: Agent) -> Iterator[Violation]:
    cls = agent.cls
    where = (code.setting(cls, "group") if "group" in cls.bindings else None) or cls
    match cls.file.split("/"):
        case ["agents", folder, _, *_]:
            if agent.group != folder:
                said = f'its group is "{agent.group}"' if agent.group else "has no group"
                wrong = f"{cls.name} is in agents/{folder}/, and {said}"
                yield where.breaks("group", wrong, f'set `group = "{folder}"`, or move it')
        case _:
            fix = f"move it to agents/{agent.group or '<group>'}/"
            yield where.breaks("group", f"{cls.name} is in no group's folder", fix)


def _produces(code: Code, agent: Agent) -> Iterator[Violation]:
    cls, said = agent.cls, code.setting(agent.cls, "produces")
    fix = "set `produces = (Kind,)`, with each kind of record that run() returns"
    if not (said and (parts := code.elements(said))):
        yield (said or cls).breaks("produces", f"{cls.name} does not say what it produces", fix)
        return
    if not any(isinstance(one.node, ast.Tuple | ast.BinOp) for one in code.literals(said)):
        yield said.breaks("produces", f"`{said.text}` is not a tuple", fix)
        return
    for part in parts:
        if not any(code.inherits(kind, "agents.records.Record") for kind in code.scopes(part)):
            wrong = f"`{part.text}` is not a kind of record"
            yield part.breaks("produces", wrong, "list only classes that inherit agents.records.Record")
