"""Events flow downstream. The one loop is `Fix`, which has a cap."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evals.conventions.code import Code
from evals.conventions.references import leading_to
from evals.conventions.roster import Agent, classes_of
from evals.conventions.scopes import Scope, Site
from evals.conventions.table import Route, Table
from evals.conventions.violation import Violation

START = "bot.engine.control.start"


class Pull(NamedTuple):
    """An agent in one route makes a record that can set off another."""

    site: Site
    route: Route


def check(code: Code, agents: Sequence[Agent], table: Table) -> Iterator[Violation]:
    pulls = {route: list(_pulls(code, agents, route, table)) for route in table.routes}
    reported: set[Route] = set()
    for route in reversed(table.routes):
        for pull in pulls[route]:
            if pull.route.begins:
                wrong = f"{pull.site.text} produces {pull.route.kind.name}, with which a run begins"
                fix = "have it produce a kind of its own, and route that with Approved(...)"
                yield pull.site.breaks("loop", wrong, fix)
        if route not in reported and (cycle := _cycle(route, pulls)):
            reported.update(pull.route for pull in cycle)
            way = " → ".join(
                (route.trigger.text, *(f"{p.site.text} → {p.route.trigger.text}" for p in cycle))
            )
            fix = "take an agent out of this circle; to check and redo, use Fix(checks, by=agent, rounds=2)"
            yield cycle[0].site.breaks("loop", f"an event loops back: {way}", fix)
    for fix_loop in table.fixes:
        rounds = code.constants(fix_loop.argument(2, "rounds"))
        if not (rounds and all(type(one) is int and one > 0 for one in rounds)):
            yield fix_loop.breaks(
                "loop", "this Fix has no plain cap", "set `rounds` to a whole number, such as 2"
            )
    yield from _starts(code, table)


def _pulls(code: Code, agents: Sequence[Agent], route: Route, table: Table) -> Iterator[Pull]:
    for site in route.agents:
        kinds = {kind for agent in agents if agent.cls in classes_of(code, site) for kind in agent.produces}
        # An agent may return any heir of a kind that it lists.
        yield from (
            Pull(site, other) for other in table.routes if kinds.intersection(code.lineage(other.kind))
        )


def _cycle(start: Route, pulls: dict[Route, list[Pull]]) -> list[Pull]:
    """The shortest way back, if there is one."""
    seen: set[Route] = set()
    ways = deque([pull] for pull in pulls[start])
    while ways:
        way = ways.popleft()
        if (end := way[-1].route).begins or end in seen:
            continue
        if end is start:
            return way
        seen.add(end)
        ways += ([*way, pull] for pull in pulls[end])
    return []


def _starts(code: Code, table: Table) -> Iterator[Violation]:
    """Neither by itself, nor through what it is handed, nor through the Write of what it produces."""
    handed = [cls for cls in code.classes if cls.within("agents") and code.is_protocol(cls)]

    def in_a_step(scope: Scope) -> bool:
        offered = (one for one in handed if scope.name in one.bindings)
        return (
            scope.within("agents")
            or scope in table.writes
            or any(scope.owner and code.serves_as(scope.owner, one) for one in offered)
        )

    start = code.find(START)
    ways = leading_to(code, [start] if start else [], lambda site: not site.scope.within("evals"), in_a_step)
    for site in (site for sites in ways.values() for site in sites if in_a_step(site.scope)):
        wrong = f"`{site.text}` starts a run, and an agent's step can reach it"
        yield site.breaks("loop", wrong, "return a record, and route what follows with Approved(...)")
