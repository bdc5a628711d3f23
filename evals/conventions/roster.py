"""Finds the agents: all that inherits the base class, looks as if it should, or is named in a route."""

import ast
from dataclasses import dataclass

from evals.conventions.code import Code, Instance
from evals.conventions.scopes import Scope, Site
from evals.conventions.table import Table
from evals.conventions.violation import Violation

BASE = "agents.base"


@dataclass(frozen=True)
class Agent:
    cls: Scope
    name: str | None
    group: str | None
    tier: Site | None
    """None for plain code."""
    produces: tuple[Scope, ...]


@dataclass(frozen=True)
class Members:
    agents: list[Agent]
    violations: list[Violation]


def roster_of(code: Code, table: Table) -> Members:
    violations, routed = [], set()
    for site in (site for route in table.routes for site in route.agents):
        routed.update(classes := classes_of(code, site))
        if not classes:
            wrong = f"`{site.text}` is in a route, and is not an instance of an agent"
            fix = "name an instance of a class that inherits agents.base.Agent"
            violations.append(site.breaks("base-class", wrong, fix))
    ours = [cls for cls in code.classes if cls.within("agents") and not cls.within(BASE)]
    bases = {base for cls in ours for base in code.lineage(cls)[1:] if "name" not in base.bindings}
    found = routed | {cls for cls in ours if cls not in bases and _looks_like_one(code, cls)}
    agents = [_agent(code, cls) for cls in sorted(found, key=lambda cls: cls.path)]
    for agent in agents:
        if not code.inherits(agent.cls, f"{BASE}.Agent"):
            wrong = f"{agent.cls.name} is written or routed as an agent, and does not inherit Agent"
            violations.append(agent.cls.breaks("base-class", wrong, "inherit agents.base.Agent or Checker"))
    if not agents:
        fix = "run this on a checkout that has them in agents/"
        violations.append(Violation("agents/__init__.py", 1, "base-class", "found no agents", fix))
    return Members(agents, violations)


def classes_of(code: Code, site: Site) -> list[Scope]:
    return [one.of for one in code.meanings(site) if isinstance(one, Instance)]


def _looks_like_one(code: Code, cls: Scope) -> bool:
    if code.inherits(cls, f"{BASE}.Agent"):
        return True
    run = code.methods(cls).get("run")
    return not code.is_protocol(cls) and bool(
        code.setting(cls, "produces") or (run and (code.setting(cls, "group") or _takes_context(code, run)))
    )


def _takes_context(code: Code, run: Scope) -> bool:
    """As an agent's does: after its subject."""
    assert isinstance(run.node, ast.FunctionDef | ast.AsyncFunctionDef) and run.parent
    return any(
        one.arg == "ctx"
        or (one.annotation and code.find(f"{BASE}.Context") in code.scopes(Site(one.annotation, run.parent)))
        for one in run.node.args.args[2:3]
    )


def _agent(code: Code, cls: Scope) -> Agent:
    def text(name: str) -> str | None:
        return next((one for one in code.constants(code.setting(cls, name)) if isinstance(one, str)), None)

    tier, produces = code.setting(cls, "tier"), code.setting(cls, "produces")
    kinds = [kind for part in (code.elements(produces) if produces else ()) for kind in code.scopes(part)]
    return Agent(
        cls, text("name"), text("group"), None if code.constants(tier) == [None] else tier, tuple(kinds)
    )
