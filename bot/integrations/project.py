"""The repositories and the tracker of one project. Nothing else can be reached through this."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.base import Failure
from bot.integrations.git.mirror import Remote
from bot.integrations.git.repository import SandboxedRepository
from bot.integrations.github.forge import GitHub
from bot.integrations.jira.issues import Jira
from bot.settings import Project, Settings, Source
from bot.store.database import Database


@dataclass(frozen=True)
class Integrations:
    settings: Settings
    project: Project
    database: Database | None = None
    """For what must remember where it wrote."""
    alive: Callable[[], bool] = lambda: True
    """Whether the work is still wanted."""

    def source(self, name: str) -> Source:
        if name not in self.project.repositories:
            raise Failure(f"This channel's project has no repository called {name} in countersign.toml.")
        return self.project.repositories[name]

    def github(self, name: str) -> GitHub | None:
        """None for a local repository."""
        repo = self.source(name).github
        return GitHub(self.settings.github_api_url, self._github_token, repo) if repo else None

    def takes_meeting_text(self, name: str) -> bool:
        github = self.github(name)
        return not github or self.source(name).meeting_text_in_public or github.about().private

    def repository(self, name: str) -> SandboxedRepository:
        source, github = self.source(name), self.github(name)
        remote = Remote(github.about().clone_url, self._github_token) if github else Remote(str(source.path))
        return SandboxedRepository(self.settings.home, remote, source, self.settings.config, self.alive)

    def jira(self) -> Jira:
        settings = self.settings
        if not (settings.jira_url and settings.jira_token):
            raise Failure("Jira needs JIRA_URL and JIRA_TOKEN, and JIRA_EMAIL too for Jira Cloud.")
        token = settings.jira_token.get_secret_value()
        return Jira(settings.jira_url, settings.jira_email, token, settings.jira_gateway_url)

    @property
    def _github_token(self) -> str:
        if not self.settings.github_token:
            raise Failure("A repository on GitHub needs GITHUB_TOKEN, which is not set.")
        return self.settings.github_token.get_secret_value()
