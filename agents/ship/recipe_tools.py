"""The tools with which a model tries commands on the base commit, and hands in a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Never

from pydantic import BaseModel

from agents.base import Failure, Stopped, Unavailable
from agents.code.diffs import Base
from agents.code.runner_output import sanitised
from agents.interfaces.environment import Service, checked_variables
from agents.interfaces.recipes import Recipes
from agents.records.recipe import Recipe, RecipeFields
from agents.ship.edit_tools import report
from agents.ship.recipe_proof import proven
from agents.text import clipped
from agents.text.credentials import MASK, masked
from agents.tools import Finished, Halt, Misuse, Tool, tool

OUTPUT_SHOWN = 5000
LONGEST = 2400
"""The most characters in a recipe. Its card must show it whole."""


class _Environment(BaseModel, use_attribute_docstrings=True):
    setup: list[str] | None
    """Shell commands that install the dependencies, in place of the usual ones. Null keeps those."""
    services: list[Service] | None
    """The servers to start. Null keeps those that the repository's CI declares."""
    env: list[str]
    """Variables for set-up and commands, each as NAME=value."""


class TryCommand(_Environment):
    """Run one shell command, with no network, in a fresh checkout that has been set up like this.

    A set-up is run once and then reused, so trying several commands on the same one is quick.
    """

    command: str


class SubmitRecipe(_Environment):
    """Hand in the recipe. It is followed on a fresh checkout, and comes back unless tests pass there."""

    checks: list[str] | None
    """Shell commands that run the whole test suite. Null keeps the usual ones."""
    reason: str
    """For the approver, in one or two sentences: why the usual way fails, and any tests left out."""


class GiveUp(BaseModel, use_attribute_docstrings=True):
    """End the work, if no recipe can make the tests run here."""

    cause: str
    """In one or two sentences: what is missing, and what a person must install or configure."""


@dataclass(frozen=True)
class RecipeSearch:
    """One search for a recipe. Each call stands alone, so there is no progress to save."""

    name: str
    recipes: Recipes
    base: Base
    rejected: Sequence[RecipeFields]

    def tools(self) -> list[Tool[Recipe]]:
        return [
            tool("try_command", TryCommand, self._try),
            tool("submit_recipe", SubmitRecipe, self._submit),
            tool("give_up", GiveUp, _give_up),
        ]

    def _try(self, call: TryCommand) -> str:
        trial = self.recipes.trying(self._fields(call, [call.command]))
        try:
            with trial.checkout(self.base, self.base.commit) as checkout:
                ran = checkout.run(call.command)
        except (Unavailable, Stopped):
            raise
        except Failure as failure:
            raise Misuse(str(failure)) from None
        return report(replace(ran, output=sanitised(ran.output)), OUTPUT_SHOWN)

    def _submit(self, call: SubmitRecipe) -> Finished[Recipe]:
        fields = self._fields(call, call.checks)
        _require_showable(fields)
        if fields in self.rejected:
            raise Misuse("A person has rejected this very recipe. Offer another, or give up.")
        if not (reason := clipped(masked(call.reason), 500)):
            raise Misuse("Give the approver a reason.")
        seen = proven(self.recipes.trying(fields), self.base)
        replaces = self.recipes.approved.ref.id if self.recipes.approved else None
        recipe = Recipe(
            # Each attempt revises the same card, until one is approved.
            key=f"after {replaces}",
            repository=self.name,
            location=self.recipes.location,
            fields=fields,
            reason=reason,
            seen=seen,
            replaces=replaces,
        )
        return Finished(recipe)

    def _fields(self, call: _Environment, checks: Sequence[str] | None) -> RecipeFields:
        """Return what was asked for, less what the configuration settles."""
        if "\0" in "".join((*(call.setup or ()), *(checks or ()))):
            raise Misuse("A command cannot hold a NUL character.")
        if bare := [one for one in call.env if "=" not in one]:
            raise Misuse(f"Give {bare[0]} as NAME=value.")
        try:
            env = checked_variables(dict(one.split("=", 1) for one in call.env))
        except ValueError as fault:
            raise Misuse(f"{fault}.") from None
        asked = {"setup": call.setup, "checks": checks, "services": call.services, "env": env or None}
        configured = self.recipes.configured
        return RecipeFields.model_validate({name: asked[name] for name in asked if name not in configured})


def _require_showable(fields: RecipeFields) -> None:
    """Refuse what a card would cut, mask or disguise, since an approval covers only what was shown."""
    if not fields.text:
        raise Misuse("That changes nothing: it keeps all the usual commands.")
    lines = (*(fields.setup or ()), *(fields.checks or ()))
    if not all(one.isprintable() for one in (*lines, *(fields.env or {}).values())):
        raise Misuse("Each command and value must be one line of printable characters.")
    if not all(line.strip() for line in lines):
        raise Misuse("A command is empty.")
    if MASK in masked(fields.text):
        raise Misuse(
            "Something in it looks like a credential, which can't be shown. Use a plain dummy value."
        )
    if len(fields.text) > LONGEST:
        raise Misuse(f"It must fit in {LONGEST} characters, as a person has to read all of it.")


def _give_up(call: GiveUp) -> Never:
    raise Halt(f"Claude found no way to run the tests: {clipped(masked(call.cause), 600)}")
