"""The routing table, as it is written."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from evals.conventions.code import Code, Instance
from evals.conventions.references import calls_to
from evals.conventions.scopes import Scope, Site
from evals.conventions.violation import Violation

FILE = "bot/routes.py"
WORDS = "bot.engine.routing"
FOLLOWING = ("Approved", "Asked", "Changed")


@dataclass(frozen=True)
class Route:
    trigger: Site
    kind: Scope
    begins: bool
    """Whether it starts a run, where the others follow from a record in one."""
    agents: tuple[Site, ...]


@dataclass
class Table:
    routes: list[Route] = field(default_factory=list)
    fixes: list[Site] = field(default_factory=list)
    writes: list[Scope] = field(default_factory=list)
    """The methods that the ledger calls."""
    violations: list[Violation] = field(default_factory=list)

    def unreadable(self, site: Site, what: str) -> None:
        wrong = f"there is no telling what {what} `{site.text}` stands for"
        self.violations.append(site.breaks("table", wrong, "write it out, with names that are imported"))


def table_of(code: Code) -> Table:
    table = Table()
    protocol = code.find(f"{WORDS}.Write")
    for call in (one for one in calls_to(code, f"{WORDS}.Routing") if one.scope.file == FILE):
        for trigger, route in _entries(code, call.argument(0, "routes"), table):
            word = _word(code, trigger)
            kinds = code.scopes(word.made.argument(0, "kind") if word and word.made else trigger)
            if not (kinds and kinds[0].is_class):
                table.unreadable(trigger, "trigger")
                continue
            begins = not (word and word.of.name in FOLLOWING)
            table.routes.append(Route(trigger, kinds[0], begins, tuple(_agents(code, route, table))))
        for _, write in _entries(code, call.argument(2, "writes"), table):
            if not (classes := [one.of for one in code.meanings(write) if isinstance(one, Instance)]):
                table.unreadable(write, "Write")
            methods = (method for cls in classes for method in code.methods(cls).values())
            table.writes += [one for one in methods if protocol and one.name in protocol.bindings]
    if not (table.routes or table.violations):
        fix = f"run this on a checkout whose {FILE} has `Routing(routes={{...}})`"
        table.violations.append(Violation(FILE, 1, "table", "found no routing table", fix))
    return table


def _entries(code: Code, site: Site | None, table: Table) -> Iterator[tuple[Site, Site]]:
    if site is None:
        return
    for one in code.literals(site) or [site]:
        match one.node:
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    yield from [(one.at(key), one.at(value))] if key else _entries(code, one.at(value), table)
            case ast.BinOp(left, ast.BitOr(), right):
                yield from (*_entries(code, one.at(left), table), *_entries(code, one.at(right), table))
            case _:
                table.unreadable(one, "table")


def _word(code: Code, site: Site) -> Instance | None:
    """Such as `Approved(...)`, `Each(...)` or `Fix(...)`."""
    made = (one for one in code.meanings(site) if isinstance(one, Instance) and one.made)
    return next((one for one in made if one.of.within(WORDS)), None)


def _agents(code: Code, route: Site, table: Table) -> Iterator[Site]:
    for part in code.elements(route):
        if not ((word := _word(code, part)) and word.made):
            yield part
            continue
        cap = None
        if word.of.name == "Fix":
            table.fixes.append(word.made)
            cap = word.made.argument(2, "rounds")
        for argument in word.made.arguments:
            if argument != cap and not code.constants(argument):
                yield from _agents(code, argument, table)
