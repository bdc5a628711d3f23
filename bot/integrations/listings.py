"""Lists the repositories and tracker projects that a token can reach, so that set-up can offer them.

Each list is fetched a page at a time, as it is read.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.integrations.github.forge import GitHub
from bot.integrations.jira.api import JiraApi
from bot.integrations.linear import queries
from bot.integrations.linear.api import LinearApi
from bot.settings import Settings


@dataclass(frozen=True)
class Listed:
    key: str
    """What countersign.toml calls it."""
    about: str


def github_repositories(settings: Settings) -> Iterator[Listed]:
    """Yield those that the token's account may push to."""
    for one in GitHub.connect(settings, repo="", alive=lambda: True).api.own_repositories():
        if one["permissions"]["push"] and not one["archived"]:
            yield Listed(one["full_name"], "private" if one["private"] else "public")


def jira_projects(settings: Settings) -> Iterator[Listed]:
    api, purpose = JiraApi.connect(settings), "list projects"
    # Data Center has no paged list, and Cloud has deprecated the other.
    found = api.each("project/search", purpose, "values") if api.cloud else api.get("project", purpose)
    return (Listed(one["key"], one["name"]) for one in found)


def linear_teams(settings: Settings) -> Iterator[Listed]:
    teams = LinearApi.connect(settings).each(queries.TEAMS, "list teams", ("teams",))
    return (Listed(one["key"], one["name"]) for one in teams)
