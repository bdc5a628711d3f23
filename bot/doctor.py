"""Checks each token, scope and setting against the service that it is for, and says how to fix what fails."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal

from agents.base import Failure
from bot import sandbox
from bot.engine.core import claude_for
from bot.services.outside import Outside
from bot.settings import BadSettings, Settings
from bot.slack.api import Api, Declined
from bot.slack.manifest import SCOPES
from bot.store import embedding
from bot.store.backend import BadDatabase
from bot.store.database import Database


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "note", "fail"]
    says: str


def examine(settings: Settings) -> Iterator[Finding]:
    yield _check("Database", partial(_database, settings))
    yield (bot := _check("SLACK_BOT_TOKEN", partial(_bot_token, settings)))
    if bot.state == "ok":
        yield _check("Slack scopes", partial(_scopes, settings))
        for name, project in settings.config.projects.items():
            for channel in project.channels:
                yield _check(f"Project {name}", partial(_channel, settings, channel))
            for user in project.approvers:
                yield _check(f"Project {name}", partial(_approver, settings, user))
    if settings.slack_signing_secret and not settings.slack_app_token:
        yield Finding("SLACK_SIGNING_SECRET", "note", "Set, so the bot uses HTTP. Only Slack can test it.")
    else:
        yield _check("SLACK_APP_TOKEN", partial(_app_token, settings))
    if settings.anthropic_api_key:
        yield _check("ANTHROPIC_API_KEY", partial(_claude, settings))
    else:
        yield Finding(
            "ANTHROPIC_API_KEY", "note", "Not set, so drafts come from plain rules, marked offline."
        )
    yield _check("Similarity model", partial(_similarity, settings))
    yield _check("git", _git)
    yield from _shipping(settings)


def _shipping(settings: Settings) -> Iterator[Finding]:
    projects = settings.config.projects
    if any(project.repositories for project in projects.values()):
        yield _check("Sandbox", partial(_sandbox, settings))
    for name, project in projects.items():
        outside = Outside(settings, project)
        for repository in project.repositories:
            yield _check(f"Repository {repository}", partial(_repository, outside, repository))
        if project.jira:
            yield _check(f"Jira of {name}", partial(_jira, outside, project.jira))


def _git() -> str:
    if not (path := shutil.which("git")):
        raise Failure("Not on PATH. Install it, as approved records are kept in git.")
    return path


def _sandbox(settings: Settings) -> str:
    return f"{sandbox.self_test(settings.config.sandbox, settings.home)} passes its self-test"


def _repository(outside: Outside, name: str) -> str:
    if (github := outside.github(name)) and not github.about().can_push:
        raise Failure("GITHUB_TOKEN may not push to it. Give it write access to contents and pull requests.")
    repository = outside.repository(name)
    base = repository.latest()
    checks = "; ".join(check.line for check in repository.checks(base))
    return f"{base.branch}, checked by {checks or 'nothing, so changes will be marked not tested'}"


def _jira(outside: Outside, key: str) -> str:
    return outside.jira().check(key)


def _check(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, "ok", check())
    except embedding.NoHub as fault:
        return Finding(subject, "note", f"{fault} Until then, no draft is compared with earlier records.")
    except (Failure, BadSettings, BadDatabase) as fault:
        return Finding(subject, "fail", str(fault))
    except Exception as error:
        return Finding(subject, "fail", f"No usable answer ({error}). Check the network and its address.")


def _database(settings: Settings) -> str:
    with closing(Database(settings.bot_database)) as database:
        return database.examine()


def _claude(settings: Settings) -> str:
    if claude := claude_for(settings):
        claude.check()
    return ", ".join(settings.models.values())


def _similarity(settings: Settings) -> str:
    model = settings.config.similarity_model
    (vector,) = embedding.load(model).embed("A trial sentence.")
    return f"{model}, {len(vector)} dimensions"


def _api(settings: Settings) -> Api:
    token = settings.slack_bot_token
    return Api(token.get_secret_value() if token else "", settings.slack_api_url)


def _bot_token(settings: Settings) -> str:
    fix = "Copy the Bot User OAuth Token (xoxb-…) from the app's Install App page."
    if not settings.slack_bot_token:
        raise Failure(f"Not set. {fix}")
    try:
        me = _api(settings).call("auth.test")
    except Declined as refusal:
        raise Failure(f"Slack says {refusal.code}. {fix}") from None
    if not me.get("bot_id"):
        raise Failure(f"This is not a bot's token. {fix}")
    return f"@{me['user']} in {me['team']}"


def _scopes(settings: Settings) -> str:
    headers = {name.lower(): value for name, value in _api(settings).client.auth_test().headers.items()}
    granted = {scope.strip() for scope in headers.get("x-oauth-scopes", "").split(",")}
    if missing := [f"{scope} (to {why})" for scope, why in SCOPES.items() if scope not in granted]:
        raise Failure(f"Add {', '.join(missing)} under OAuth & Permissions, then reinstall the app.")
    return f"all {len(SCOPES)} granted"


def _app_token(settings: Settings) -> str:
    fix = "Make one (xapp-…) with connections:write under Basic Information, App-Level Tokens."
    if not settings.slack_app_token:
        raise Failure(f"Not set. {fix}")
    try:
        _api(settings).call("apps.connections.open", app_token=settings.slack_app_token.get_secret_value())
    except Declined as refusal:
        raise Failure(f"Slack says {refusal.code}. {fix}") from None
    return "Socket Mode is on"


def _channel(settings: Settings, channel: str) -> str:
    fix = "Check the id, and type /invite @Countersign there."
    try:
        info = _api(settings).call("conversations.info", channel=channel)["channel"]
    except Declined as refusal:
        raise Failure(f"For {channel}, Slack says {refusal.code}. {fix}") from None
    if not info.get("is_member"):
        raise Failure(f"The bot is not in #{info['name']}. {fix}")
    return f"#{info['name']}"


def _approver(settings: Settings, user: str) -> str:
    try:
        return f"approver @{_api(settings).call('users.info', user=user)['user']['name']}"
    except Declined as refusal:
        raise Failure(f"For approver {user}, Slack says {refusal.code}. Check the member id.") from None
