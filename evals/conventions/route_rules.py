"""The rules on the routing table and on outside writes: `table`, `trigger`, `loop` and `ledger`.

`bot.guards` enforces the rest of the last two at run time.
"""

import ast
import runpy
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bot.routing import Approved, Asked, Changed, Fix, Routing, agents_in
from evals.conventions.agent_rules import is_kind, label
from evals.conventions.checkout import Checkout, Place, Violation

FILE = "bot/routes.py"
LEDGER = "bot/engine/ledger.py"
WRITE_METHODS = ("apply", "find", "update")


@dataclass(frozen=True, eq=False)
class Route:
    trigger: str
    """As it is written."""
    place: Place
    kind: type
    begins_a_run: bool
    agents: Sequence[Any]
    fixes: Sequence[Fix]


@dataclass
class Table:
    routes: list[Route] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)

    @property
    def agent_classes(self) -> set[type]:
        return {type(agent) for route in self.routes for agent in route.agents}


class _Link(NamedTuple):
    """An agent in one route makes a record that can set off another route."""

    agent: str
    route: Route


def read_table(checkout: Checkout) -> Table:
    try:
        routing = runpy.run_path(str(checkout.root / FILE)).get("ROUTING") if FILE in checkout.trees else None
    except Exception as error:
        return Table(violations=[checkout.import_failure(error, FILE, "table")])
    if not (isinstance(routing, Routing) and routing.routes):
        fix = f"run this on a checkout whose {FILE} has `Routing(routes={{...}})`"
        return Table(violations=[Place(FILE).breaks("table", "found no routing table", fix)])

    table, tree = Table(), checkout.trees[FILE]
    for trigger, (text, place) in zip(routing.routes, _as_written(tree, "routes", routing), strict=True):
        parts, kind = routing.routes[trigger], trigger if is_kind(trigger) else getattr(trigger, "kind", None)
        if not (isinstance(kind, type) and is_kind(kind)):
            fix = "name a kind of record, alone or in Approved(...), Asked(...), Changed(...) or OfType(...)"
            table.violations.append(place.breaks("table", f"`{text}` is not a trigger", fix))
            continue
        agents = [one for one in agents_in(parts) if not isinstance(one, type)]
        for other in (one for one in agents_in(parts) if one not in agents):
            wrong = f"`{label(other)}` is in a route, and is not an instance of an agent"
            fix = "name an instance of a class that inherits agents.base.Agent"
            table.violations.append(place.breaks("base-class", wrong, fix))
        begins = not isinstance(trigger, Approved | Asked | Changed)
        fixes = [part for part in parts if isinstance(part, Fix)]
        table.routes.append(Route(text, place, kind, begins, agents, fixes))
    for write, (text, place) in zip(
        routing.writes.values(), _as_written(tree, "writes", routing), strict=True
    ):
        if isinstance(write, type) or not all(hasattr(write, method) for method in WRITE_METHODS):
            fix = f"give it an instance of a class with the methods {', '.join(WRITE_METHODS)}"
            table.violations.append(place.breaks("table", f"{text} has no Write", fix))
    return table


def _as_written(tree: ast.Module, argument: str, routing: Routing) -> list[tuple[str, Place]]:
    """Return the text and line of each key in one of the table's mappings, or its name if it is computed."""
    keys = getattr(routing, argument)
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == argument and isinstance(node.value, ast.Dict):
            written = [(ast.unparse(key), Place(FILE, key.lineno)) for key in node.value.keys if key]
            if len(written) == len(keys):
                return written
    return [(label(key), Place(FILE)) for key in keys]


def check(checkout: Checkout, table: Table, agents: Sequence[type]) -> Iterator[Violation]:
    for cls in set(agents) - table.agent_classes:
        fix = f"add it to a route in {FILE}, or delete it"
        yield checkout.place_of(cls).breaks("trigger", f"no route runs {cls.__name__}", fix)
    yield from _loops(table.routes)
    yield from _ways_round_the_ledger(checkout)


def _loops(routes: Sequence[Route]) -> Iterator[Violation]:
    """Events flow downstream. The one loop is `Fix`, which has a cap."""
    links = {route: list(_links(route, routes)) for route in routes}
    reported: set[Route] = set()
    for route in reversed(routes):
        for link in links[route]:
            if link.route.begins_a_run:
                wrong = f"{link.agent} produces {link.route.kind.__name__}, with which a run begins"
                fix = "have it produce a kind of its own, and route that with Approved(...)"
                yield route.place.breaks("loop", wrong, fix)
        if route not in reported and (cycle := _cycle(route, links)):
            reported.update(link.route for link in cycle)
            way = " → ".join((route.trigger, *(f"{link.agent} → {link.route.trigger}" for link in cycle)))
            fix = "take an agent out of this circle; to check and redo, use Fix(checks, by=agent, rounds=2)"
            yield route.place.breaks("loop", f"an event loops back: {way}", fix)
        if not all(type(one.rounds) is int and one.rounds > 0 for one in route.fixes):
            fix = "set `rounds` to a whole number, such as 2"
            yield route.place.breaks("loop", "this Fix has no plain cap", fix)


def _links(route: Route, routes: Sequence[Route]) -> Iterator[_Link]:
    for agent in route.agents:
        kinds = getattr(agent, "produces", ())
        for other in routes:
            # An agent may return any subclass of a kind that it lists.
            if isinstance(kinds, tuple) and set(kinds).intersection(other.kind.__mro__):
                yield _Link(getattr(agent, "name", type(agent).__name__), other)


def _cycle(start: Route, links: dict[Route, list[_Link]]) -> list[_Link]:
    """Return the shortest way back to a route, if there is one."""
    seen: set[Route] = set()
    ways = deque([link] for link in links[start])
    while ways:
        way = ways.popleft()
        if (end := way[-1].route).begins_a_run or end in seen:
            continue
        if end is start:
            return way
        seen.add(end)
        ways += ([*way, link] for link in links[end])
    return []


def _ways_round_the_ledger(checkout: Checkout) -> Iterator[Violation]:
    """Find what the transports can't refuse: code that lifts their guard, and public replies to commands."""
    fix = f"do it in a Write that is listed in {FILE}, or in the `send` of a WriteRequest"
    for file, node in checkout.nodes_near(b"ledger_write", b"in_channel"):
        match node:
            case ast.alias("ledger_write") | ast.Attribute(_, "ledger_write") if file != LEDGER:
                wrong = "`ledger_write` lets this code write outside without the ledger"
                yield Place(file, node.lineno).breaks("ledger", wrong, fix)
            case ast.Constant("in_channel"):
                wrong = "a reply that the whole channel sees is sent without the ledger"
                yield Place(file, node.lineno).breaks("ledger", wrong, fix)
