"""Connects a project to its trackers and forges. This is the only module that chooses between services."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.base import Failure
from agents.records import Saved
from agents.records.recipe import Recipe
from bot.integrations.forge import Forge, HostedForge
from bot.integrations.git.forge import LocalForge
from bot.integrations.git.repository import SandboxedRepository
from bot.integrations.github import links as github_links
from bot.integrations.github.forge import GitHub
from bot.integrations.jira import tracker as jira
from bot.integrations.linear import links as linear_links
from bot.integrations.linear.tracker import LinearTracker
from bot.integrations.recipes import location_of, with_recipe
from bot.integrations.tracker import StandaloneTracker, Tracker
from bot.settings import Project, Settings, Source
from bot.store.database import Database
from bot.store.recipes import approved_recipe


def key_in_link(url: str) -> str | None:
    """Return the key of the issue or pull request at this address, if any service knows its form."""
    return linear_links.key_in_link(url) or jira.key_in_link(url) or github_links.key_in_link(url)


def forge_issue_named(word: str) -> tuple[str | None, int] | None:
    """Return the repository, if it is given, and the number of a forge's issue: #7, acme/api#7 or a link."""
    return github_links.issue_named(word)


@dataclass(frozen=True)
class Integrations:
    """The repositories and trackers of one project. No other project's can be reached through this."""

    settings: Settings
    project: Project
    database: Database | None = None
    """For writes that must remember where they wrote."""
    alive: Callable[[], bool] = lambda: True
    """Whether the work is still wanted."""
    fallback_recipe: Saved[Recipe] | None = None
    """For a terminal's only repository: the recipe that is approved in another database."""

    def source(self, name: str) -> Source:
        if name not in self.project.repositories:
            raise Failure(f"This channel's project has no repository called {name} in countersign.toml.")
        return self.project.repositories[name]

    def hosted_forge(self, name: str) -> HostedForge | None:
        """Return the service that hosts this repository, or None if it is a local folder."""
        repo = self.source(name).github
        return GitHub.connect(self.settings, repo, self.alive) if repo else None

    def forge(self, name: str) -> Forge:
        if hosted := self.hosted_forge(name):
            return hosted
        path = self.source(name).path
        assert path
        return LocalForge(path, lambda: self.repository(name).mirror)

    def repository(self, name: str) -> SandboxedRepository:
        source, recipe = self.source(name), self.recipe(name)
        return self.repository_as(name, with_recipe(source, recipe.record.fields) if recipe else source)

    def repository_as(self, name: str, source: Source) -> SandboxedRepository:
        """Return the repository as it would be if it were configured like that."""
        settings, remote = self.settings, self.forge(name).remote()
        return SandboxedRepository(settings.home, remote, source, settings.config, self.alive)

    def recipe(self, name: str) -> Saved[Recipe] | None:
        if self.database is None:
            return self.fallback_recipe
        with self.database.read() as session:
            approved = approved_recipe(session, self.project.channels, location_of(self.source(name)))
        return approved or self.fallback_recipe

    def takes_meeting_text(self, name: str) -> bool:
        forge = self.forge(name)
        return self.source(name).meeting_text_in_public or forge.is_private()

    def standalone_tracker(self, home: str) -> StandaloneTracker:
        service = LinearTracker if self.project.linear else jira.JiraTracker
        return service.connect(self.settings, self.project, home)

    def default_tracker(self) -> Tracker | None:
        """Return where new tickets go: the project's own tracker, or else a repository's issues."""
        hosted = (
            source.hosted_as
            for name, source in self.project.repositories.items()
            if source.hosted_as and self.takes_meeting_text(name)
        )
        home = self.project.tracker_key or next(hosted, None)
        return self.tracker(home) if home else None

    def tracker(self, home: str, confidential: bool = False) -> Tracker:
        """Return the tracker of a home that is still the project's.

        With `confidential`, words from a meeting are about to be sent, so it must also still take those.
        """
        if home == self.project.tracker_key:
            return self.standalone_tracker(home)
        name = self.project.repository_hosted_as(home)
        if not (name and (forge := self.hosted_forge(name))):
            raise Failure(f"{home} is no longer this project's in countersign.toml.")
        if confidential and not self.takes_meeting_text(name):
            raise Failure(
                f"{home} has become public, and a ticket quotes the meeting. Nothing was sent. "
                "To allow it, set meeting_text_in_public for that repository in countersign.toml."
            )
        return forge.tracker(self.project.accounts)
