"""Combines a repository's configuration with a recipe. The configuration wins, field by field."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from agents.interfaces.repository import Repository
from agents.records import Saved
from agents.records.recipe import Recipe, RecipeFields
from bot.settings import Source


def location_of(source: Source) -> str:
    return str(source.path.resolve()) if source.path else (source.hosted_as or "").casefold()


def with_recipe(source: Source, fields: RecipeFields) -> Source:
    return source.model_copy(update=fields.model_dump(exclude=_configured(source), exclude_none=True))


def _configured(source: Source) -> set[str]:
    return {name for name in RecipeFields.model_fields if getattr(source, name) not in (None, {})}


@dataclass(frozen=True)
class SourceRecipes:
    """Implements `Recipes`."""

    source: Source
    approved: Saved[Recipe] | None
    repository_as: Callable[[Source], Repository]

    @property
    def location(self) -> str:
        return location_of(self.source)

    @property
    def configured(self) -> Collection[str]:
        return _configured(self.source)

    def trying(self, fields: RecipeFields) -> Repository:
        return self.repository_as(with_recipe(self.source, fields))

    def without_setup(self) -> Repository:
        return self.repository_as(self.source.model_copy(update={"setup": (), "services": (), "checks": ()}))
