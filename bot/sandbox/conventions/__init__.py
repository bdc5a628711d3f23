"""How a repository is set up and checked when its configuration does not say."""

from collections.abc import Sequence

from agents.workshop import Command
from bot.sandbox.conventions import go, node, python
from bot.sandbox.conventions.recipe import Recipe, Step, Tree

_ORDER = ("build", "test", "lint")


def checks(tree: Tree) -> list[Command]:
    found = [*go.checks(tree), *python.checks(tree), *node.checks(tree)]
    return sorted(found, key=lambda command: _ORDER.index(command.kind))


def recipe(tree: Tree, setup: Sequence[str] | None) -> Recipe:
    if setup is None:
        return go.recipe(tree) + python.recipe(tree) + node.recipe(tree)
    # There is no telling which files such commands read.
    own = Recipe(tuple(Step(line, online=True) for line in setup), tree.hashes("(?s).*"), kept=(".*",))
    return python.around(tree, own)
