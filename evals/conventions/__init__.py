"""Holds a checkout to our conventions. It reads syntax trees, and imports none of the code that it checks."""

from pathlib import Path

from evals.conventions import asking, declarations, ledger, loops, prompts
from evals.conventions.code import Code
from evals.conventions.roster import roster_of
from evals.conventions.scopes import read
from evals.conventions.table import table_of
from evals.conventions.violation import Violation

__all__ = ["Violation", "check"]


def check(root: Path) -> list[Violation]:
    return sorted(set(_violations(root)))


def _violations(root: Path) -> list[Violation]:
    index = read(root, ("agents", "bot", "evals"))
    if index.unparsed:
        return index.unparsed  # Whatever such a file defines would be reported as missing.
    code = Code(index)
    table = table_of(code)
    members = roster_of(code, table)
    if not (table.routes and members.agents):
        return [*table.violations, *members.violations]
    return [
        *table.violations,
        *members.violations,
        *declarations.check(code, members.agents, table),
        *prompts.check(code, members.agents, root / "prompts"),
        *asking.check(code, members.agents),
        *loops.check(code, members.agents, table),
        *ledger.check(code, table),
    ]
