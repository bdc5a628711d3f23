"""Checks each token, scope and setting against the service that it is for, and says how to fix what fails."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from agents.base import Failure, Unavailable
from agents.code.documents import unmatched
from bot import sandbox, transcripts
from bot.app import LAYOUTS
from bot.cli import drafting, terminal
from bot.features.prompts import overrides
from bot.features.prompts.candidates import candidate_for, file_faults
from bot.features.prompts.versions import agents_with_prompts
from bot.integrations.claude import claude_for
from bot.integrations.meetings import source_for
from bot.integrations.project import Integrations
from bot.queries import backlog_reading
from bot.routes import ROUTING
from bot.settings import BadSettings, Config, MappedMeeting, Project, Settings
from bot.slack.api import Api, SlackRefusal
from bot.slack.blocks import Message
from bot.slack.manifest import SCOPES
from bot.store import embedding
from bot.store.backend import BadDatabase
from bot.store.database import Database
from bot.text import printable

SAMPLE = "invoice-export-planning.vtt"
COMMANDS = (
    "Slack won't say which app has them. If another answers /ship or /standup, use /countersign ship and "
    "/countersign standup. To give one back, update the app from: countersign manifest --without /ship"
)


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "note", "fail"]
    says: str

    def __str__(self) -> str:
        return printable(f"{self.state:<5} {self.subject}: {self.says}")


class Note(Exception):
    """A check found no fault, but something that the operator should know."""


def examine(settings: Settings) -> Iterator[Finding]:
    yield check("Database", partial(_database, settings))
    yield (bot := check("SLACK_BOT_TOKEN", partial(check_bot_token, settings)))
    if bot.state == "ok":
        yield check("Slack scopes", partial(check_scopes, settings))
        yield check("Slack cards", partial(_cards, settings))
        yield Finding("Slack commands", "note", COMMANDS)
        for name, project in settings.config.projects.items():
            for channel in project.channels:
                yield check(f"Project {name}", partial(check_channel, settings, channel))
            for user in project.approvers:
                yield check(f"Project {name}", partial(_approver, settings, user))
        for mapped in settings.config.meetings:
            yield check(f"Channel of {mapped.room}", partial(check_channel, settings, mapped.channel))
    if settings.slack_signing_secret and not settings.slack_app_token:
        yield check("SLACK_SIGNING_SECRET", partial(check_signing_secret, settings))
    else:
        yield check("SLACK_APP_TOKEN", partial(check_app_token, settings))
    if settings.has_claude:
        provider = settings.countersign_claude_provider
        subject = "ANTHROPIC_API_KEY" if provider == "anthropic" else f"Claude on {provider.title()}"
        yield check(subject, partial(check_claude, settings))
    else:
        yield Finding(
            "ANTHROPIC_API_KEY", "note", "Not set, so drafts come from plain rules, marked offline."
        )
    yield check("Similarity model", partial(_similarity, settings))
    yield check("git", _git)
    yield from _projects(settings)
    for mapped in settings.config.meetings:
        yield check(str(mapped.room), partial(check_meeting, settings, mapped))


def _projects(settings: Settings) -> Iterator[Finding]:
    projects = settings.config.projects
    if any(project.repositories for project in projects.values()):
        yield check("Sandbox", partial(_sandbox, settings))
    for name, project in projects.items():
        integrations = Integrations(settings, project)
        for repository in project.repositories:
            subject = f"Repository {repository}"
            yield (found := check(subject, partial(_repository, integrations, repository)))
            if found.state == "ok":
                yield from _notes(subject, partial(_forge_limits, integrations, repository))
        if project.prompts or any(source.prompts for source in project.repositories.values()):
            yield check(f"Prompts of {name}", partial(_prompts, integrations))
        if key := project.tracker_key:
            subject = f"{project.tracker_service} of {name}"
            yield (found := check(subject, partial(_tracker, integrations, key)))
            if found.state == "ok":
                yield from _notes(subject, integrations.standalone_tracker(key).limits)
        yield from _notes(f"Backlog of {name}", partial(_backlog, settings, project))


def check_meeting(settings: Settings, mapped: MappedMeeting) -> str:
    return source_for(settings, mapped).check()


def _git() -> str:
    if not (path := shutil.which("git")):
        raise Failure("Not on PATH. Install it, as approved records are kept in git.")
    return path


def _sandbox(settings: Settings) -> str:
    return f"{sandbox.self_test(settings.config.sandbox, settings.home)} passes its self-test"


def _repository(integrations: Integrations, name: str) -> str:
    if forge := integrations.hosted_forge(name):
        forge.require_writable()
    repository = integrations.repository(name)
    repository.mirror.require_right_to_push()
    base = repository.latest()
    if forge:
        tracker = integrations.default_tracker()
        forge.require_permissions(base.commit, bool(tracker and tracker.home == forge.name))
    if integrations.project.publish_to == name and not integrations.takes_meeting_text(name):
        raise Failure(
            "It is public, so no records are published. Change publish_to, or set meeting_text_in_public."
        )
    if patterns := unmatched(integrations.source(name).requirement_documents, repository.files(base.commit)):
        raise Failure(
            f"No file on {base.branch} matches {', '.join(patterns)}. Correct requirement_documents."
        )
    checks = "; ".join(one.line for one in repository.checks(base))
    return f"{base.branch}, checked by {checks or 'nothing, so changes will be marked not tested'}"


def _prompts(integrations: Integrations) -> str:
    found = overrides.of_project(integrations)
    wants = [candidate_for(agent, found) for agent in agents_with_prompts(ROUTING).values()]
    if faults := dict.fromkeys([*(one.fault for one in wants if one.fault), *file_faults(ROUTING, found)]):
        raise Failure(" ".join(faults))
    return f"overrides for {', '.join(one.agent.name for one in wants if one.own) or 'no agent'}"


def _tracker(integrations: Integrations, key: str) -> str:
    return integrations.standalone_tracker(key).check()


def _backlog(settings: Settings, project: Project) -> Iterator[str]:
    for home in backlog_reading.homes_of(project):
        with closing(Database(settings.bot_database)) as database, database.read() as session:
            yield backlog_reading.progress(session, home, settings.config.similarity_model)


def _forge_limits(integrations: Integrations, name: str) -> Iterator[str]:
    if forge := integrations.hosted_forge(name):
        yield from forge.limits(integrations.repository(name).latest().commit)
        if not integrations.default_tracker():
            yield "It is public, so no tickets are filed there. Set jira, linear or meeting_text_in_public."


def _notes(subject: str, notes: Callable[[], Iterable[str]]) -> Iterator[Finding]:
    try:
        yield from (Finding(subject, "note", note) for note in notes())
    except Exception as error:
        yield fault(subject, error)


def check(subject: str, trial: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, "ok", trial())
    except Exception as error:
        return fault(subject, error)


def fault(subject: str, error: Exception) -> Finding:
    match error:
        case embedding.DownloadFailed():
            return Finding(subject, "note", f"{error} Until then, no draft is compared with earlier records.")
        case Note():
            return Finding(subject, "note", str(error))
        case Unavailable():
            return Finding(subject, "fail", f"{error} If that lasts, check the network and its address.")
        case Failure() | BadSettings() | BadDatabase():
            return Finding(subject, "fail", str(error))
    return Finding(subject, "fail", f"No usable answer ({error}). Check the network and its address.")


def _database(settings: Settings) -> str:
    with closing(Database(settings.bot_database)) as database:
        return database.examine()


def check_claude(settings: Settings) -> str:
    if claude := claude_for(settings):
        claude.check()
    return ", ".join(settings.models.values())


def _similarity(settings: Settings) -> str:
    model = settings.config.similarity_model
    (vector,) = embedding.load(model).embed("A trial sentence.")
    return f"{model}, {len(vector)} dimensions"


def slack_api(settings: Settings) -> Api:
    token = settings.slack_bot_token
    return Api(token.get_secret_value() if token else "", settings.slack_api_url)


def check_bot_token(settings: Settings) -> str:
    fix = "Copy the Bot User OAuth Token (xoxb-…) from the app's Install App page."
    if not settings.slack_bot_token:
        raise Failure(f"Not set. {fix}")
    try:
        me = slack_api(settings).call("auth.test")
    except SlackRefusal as refusal:
        raise Failure(f"Slack says {refusal.code}. {fix}") from None
    if not me.get("bot_id"):
        raise Failure(f"This is not a bot's token. {fix}")
    return f"@{me['user']} in {me['team']}"


def check_scopes(settings: Settings) -> str:
    headers = {name.lower(): value for name, value in slack_api(settings).client.auth_test().headers.items()}
    granted = {scope.strip() for scope in headers.get("x-oauth-scopes", "").split(",")}
    if missing := [f"{scope} (to {why})" for scope, why in SCOPES.items() if scope not in granted]:
        raise Failure(f"Add {', '.join(missing)} under OAuth & Permissions, then reinstall the app.")
    return f"all {len(SCOPES)} granted"


def _cards(settings: Settings) -> str:
    api, messages = slack_api(settings), _sample_thread(settings)
    for message in messages:
        try:
            api.call("blocks.validate", blocks=message.blocks)
        except SlackRefusal as refusal:
            if refusal.code != "invalid_blocks":
                raise Note(f"Not tested. {refusal}") from None
            raise Failure(
                f"{refusal} It would refuse messages like “{message.summary}”. Upgrade Countersign, "
                "or report this line to its maintainers."
            ) from None
    return f"Slack accepts the {len(messages)} messages of a sample meeting"


def _sample_thread(settings: Settings) -> list[Message]:
    """Draft a sample meeting offline in a temporary folder, so that it costs nothing and leaves nothing."""
    transcript = transcripts.read((files("bot") / "local" / "sample" / SAMPLE).read_bytes(), asked=True)
    meeting = drafting.describe_meeting(transcript, SAMPLE, "")
    with TemporaryDirectory() as folder:
        config = Config(similarity_model=settings.config.similarity_model)
        apart = {"home": Path(folder), "config": config}
        with terminal.engine_for(settings.offline().model_copy(update=apart)) as engine:
            drafted = drafting.draft(
                engine, meeting, transcript, SAMPLE, terminal.CHANNEL, None, lambda _: None
            )
            with engine.view(drafted.run) as run:
                parts = LAYOUTS.of(run).messages().values()
                return [part.message for part in parts if isinstance(part.message, Message)]


def check_app_token(settings: Settings) -> str:
    fix = "Make one (xapp-…) with connections:write under Basic Information, App-Level Tokens."
    if not settings.slack_app_token:
        raise Failure(f"Not set. {fix}")
    api, token = slack_api(settings), settings.slack_app_token.get_secret_value()
    # Slack accepts each token alone, and then sends the bot's events to a socket that nobody has opened.
    named, bots = re.match(r"xapp-\d+-(A[A-Z0-9]+)-", token), _app_of_bot(api)
    if named and bots and named[1] != bots:
        raise Failure(
            f"It is for the app {named[1]}, but SLACK_BOT_TOKEN for {bots}, so the bot would hear nothing. "
            f"Make one at https://api.slack.com/apps/{bots} under App-Level Tokens, with connections:write."
        )
    try:
        api.call("apps.connections.open", app_token=token)
    except SlackRefusal as refusal:
        raise Failure(f"Slack says {refusal.code}. {fix}") from None
    return "Socket Mode is on" + ", for the bot's app" * bool(named and bots)


def _app_of_bot(api: Api) -> str | None:
    """Return None if Slack refuses the bot's token, which its own checks report."""
    try:
        app: str | None = api.call("bots.info", bot=api.call("auth.test").get("bot_id"))["bot"].get("app_id")
    except SlackRefusal:
        return None
    return app


def check_signing_secret(_: Settings) -> str:
    raise Note("Set, so the bot uses HTTP. Only Slack can test it.")


def check_channel(settings: Settings, channel: str) -> str:
    fix = "Check the id, and type /invite @Countersign there."
    try:
        info = slack_api(settings).call("conversations.info", channel=channel)["channel"]
    except SlackRefusal as refusal:
        raise Failure(f"For {channel}, Slack says {refusal.code}. {fix}") from None
    if info.get("is_archived"):
        raise Failure(f"#{info['name']} is archived. Unarchive it, or take it out of countersign.toml.")
    if not info.get("is_member"):
        raise Failure(f"The bot is not in #{info['name']}. {fix}")
    if info.get("is_private") and settings.project(channel).withholds_if_private(channel):
        raise Note(
            f"#{info['name']} is private, so its records stay in it: no other channel sees them, and they "
            "get no ticket, pull request or file in a repository. "
            f'To share them, add "{channel}" to share_private.'
        )
    return f"#{info['name']}"


def _approver(settings: Settings, user: str) -> str:
    try:
        info = slack_api(settings).call("users.info", user=user)["user"]
    except SlackRefusal as refusal:
        raise Failure(f"For approver {user}, Slack says {refusal.code}. Check the member id.") from None
    if info.get("deleted") or info.get("is_bot"):
        raise Failure(f"Approver @{info['name']} is deactivated, or is an app. Name a person in their place.")
    return f"approver @{info['name']}"
