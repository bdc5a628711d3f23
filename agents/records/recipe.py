"""The commands that make a repository's tests run, as an agent has proposed them."""

import shlex

from pydantic import BaseModel

from agents.records import Card, Record


class RecipeFields(BaseModel, frozen=True):
    """The settings of a repository that a recipe can give. One that is None is left to the conventions."""

    setup: tuple[str, ...] | None = None
    checks: tuple[str, ...] | None = None
    services: tuple[str, ...] | None = None
    env: dict[str, str] | None = None

    @property
    def text(self) -> str:
        """All that it gives, for a person to approve."""
        parts = {
            "Set-up, which can reach the package indexes": self.setup,
            "Services": self.services,
            "Variables": self.env and [f"{name}={shlex.quote(value)}" for name, value in self.env.items()],
            "Checks": self.checks,
        }
        given = ((title, lines) for title, lines in parts.items() if lines is not None)
        return "\n\n".join("\n".join((f"# {title}", *(lines or ["(none)"]))) for title, lines in given)


class Recipe(Record, frozen=True):
    """A proven way to run a repository's tests. Once approved, it is used until it is withdrawn."""

    kind = "recipe"
    prefix = "RCP"
    plural = "How to run the tests"
    prerequisite = True
    redo_label = "Request changes"

    repository: str
    """The repository's name in the project."""
    location: str
    """Where the repository is, which identifies it under any name."""
    fields: RecipeFields
    reason: str
    """Why the usual commands won't do, in the agent's words."""
    seen: str
    """What code saw when it followed the recipe on a fresh checkout."""
    replaces: str | None = None
    """The id of the approved recipe that has stopped working."""

    def card(self) -> Card:
        replaces = f" It replaces {self.replaces}, which has stopped working." if self.replaces else ""
        return Card(
            f"{self.seen}{replaces}",
            labels=(self.repository,),
            facts=(("Why it is needed", self.reason),),
            code=self.fields.text,
        )


class Untested(Record, frozen=True):
    """A person's choice to plan a change although the repository's tests do not run."""

    kind = "untested"
    prefix = "UNT"
    plural = "Without tests"
    on_reject = "stop"

    without_setup: bool = False
    """Whether set-up fails, so that the work is done in checkouts with nothing installed."""

    def card(self) -> Card:
        return Card("This is planned without tests, as asked.")
