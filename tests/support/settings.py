"""Variations on the `settings` fixture."""

from pydantic import SecretStr

from bot.settings import Config


def connected(settings, projects, site=None, hub=None, linear=None, **config):
    """Return settings with these projects, and the addresses and tokens of the stand-ins that are given."""
    changes = {"config": Config(projects=projects, **config)}
    if site:
        changes |= {"jira_url": site.url, "jira_email": site.email, "jira_token": SecretStr(site.token)}
    if linear:
        changes |= {"linear_api_url": linear.url, "linear_api_key": SecretStr(linear.token)}
    if hub:
        changes |= {"github_api_url": hub.url, "github_token": SecretStr(hub.token)}
    return settings.model_copy(update=changes)


def with_repositories(settings, **repositories):
    config = Config(projects={"atlas": {"channels": ["C1", "C2"], "repositories": repositories}})
    return settings.model_copy(update={"config": config})


def keyless(settings):
    return settings.model_copy(update={"anthropic_api_key": None})


def one_project(**folders):
    """Return a project with the channels C1 and C2, and with these local repositories."""
    repositories = {name: {"path": folder} for name, folder in folders.items()}
    return {"atlas": {"channels": ["C1", "C2"], "repositories": repositories}}
