"""How an agent learns which of a task's repository's commands are settled, and tries others."""

from collections.abc import Collection
from typing import Protocol

from agents.interfaces.repository import Repository
from agents.records import Saved
from agents.records.recipe import Recipe, RecipeFields


class Recipes(Protocol):
    @property
    def location(self) -> str:
        """Where the repository is, which identifies it under any name."""

    @property
    def configured(self) -> Collection[str]:
        """The fields that the configuration gives, and that no recipe can change."""

    @property
    def approved(self) -> Saved[Recipe] | None:
        """The recipe that the repository's set-up and checks follow."""

    def trying(self, fields: RecipeFields) -> Repository:
        """Return the repository as it would be with these fields in place of the approved recipe's."""

    def without_setup(self) -> Repository:
        """Return the repository with no set-up, services or checks, whatever is configured."""
