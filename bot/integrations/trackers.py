"""A project's tracker: its Jira project, or else the issues of one of its repositories on GitHub."""

from agents.base import Failure
from bot.integrations.github.tracker import GitHubTracker
from bot.integrations.jira.tracker import JiraTracker
from bot.integrations.project import Integrations

AnyTracker = JiraTracker | GitHubTracker


def tracker_of(integrations: Integrations) -> AnyTracker | None:
    """Where new tickets go."""
    project = integrations.project
    on_github = (
        s.github
        for name, s in project.repositories.items()
        if s.github and integrations.takes_meeting_text(name)
    )
    home = project.jira or next(on_github, None)
    return tracker_at(integrations, home) if home else None


def tracker_at(integrations: Integrations, home: str, writing: bool = False) -> AnyTracker:
    """`home` must still be the project's. For `writing`, it must also still take meeting text."""
    project = integrations.project
    if home == project.jira:
        return JiraTracker(integrations.jira().api, home, project.accounts)
    for name, source in project.repositories.items():
        if (source.github or "").lower() == home.lower() and (github := integrations.github(name)):
            if writing and not integrations.takes_meeting_text(name):
                raise Failure(
                    f"{home} has become public, and a ticket quotes the meeting. Nothing was sent. "
                    "To allow it, set meeting_text_in_public for that repository in countersign.toml."
                )
            return GitHubTracker(github.api, project.accounts)
    raise Failure(f"{home} is no longer this project's in countersign.toml.")
