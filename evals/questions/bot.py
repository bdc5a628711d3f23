"""Runs the real bot on a project's history, in the local workspace."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine
from git import Actor, Repo
from pydantic import SecretStr

from bot import app
from bot.cli import terminal
from bot.cli.demo import UNPACED
from bot.engine.core import Engine
from bot.local import Message, Workspace, serve
from bot.settings import Project, Settings, Source
from evals.questions.cases import History
from evals.questions.meetings import hold, morning_of
from evals.speed.bot_process import wait_until_idle


@dataclass(frozen=True)
class Bot:
    workspace: Workspace
    engine: Engine
    """A second one on the bot's database, for reading."""
    channel: str
    """The id of the project's first channel."""
    meetings: dict[str, Message]
    """The heads of the meetings' threads, by title."""


@contextmanager
def running(history: History, settings: Settings) -> Iterator[Bot]:
    """Yield the bot on the project's `today`. Of the user's credentials, it has only Claude's key.

    It can therefore reach no tracker, and its poll logs that. It knows the filed issues from its own index.
    """
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        clock = stack.enter_context(time_machine.travel(morning_of(history.meetings[0].date)))
        workspace = _workspace(history)
        project = Project(channels=tuple(one.id for one in workspace.team.channels), jira=history.tracker)
        local = Settings(
            home=home,
            slack_api_url=stack.enter_context(serve(workspace)).api_url,
            slack_bot_token=SecretStr(workspace.bot_token),
            slack_signing_secret=SecretStr(workspace.signing_secret),
            slack_updates_per_minute=UNPACED,
            countersign_owner_messages="off",
            **settings.claude_access(),
            config=settings.config.model_copy(update={"projects": {"project": project}}),
        )
        meetings = hold(history, workspace, local, clock)
        clock.move_to(morning_of(history.today))
        workspace.deliver_to(stack.enter_context(app.running(_with_repository(local, project))))
        engine = stack.enter_context(terminal.engine_for(local, url=local.bot_database))
        wait_until_idle(engine.database)
        yield Bot(workspace, engine, project.channels[0], meetings)


def _workspace(history: History) -> Workspace:
    workspace = Workspace()
    people = {name: workspace.add_user(name) for name in history.people}
    for name, channel in history.channels.items():
        members = [people[one] for one in channel.only or people]
        workspace.add_channel(name, private=bool(channel.only), members=members)
    return workspace


def _with_repository(settings: Settings, project: Project) -> Settings:
    """Give the project an empty repository, without which nothing could be shipped."""
    folder, author = settings.home / "code", Actor("Countersign", "countersign@localhost")
    with Repo.init(folder, initial_branch="main") as repository:
        repository.index.commit("Begin", author=author, committer=author, skip_hooks=True)
    projects = {"project": project.model_copy(update={"repositories": {"code": Source(path=folder)}})}
    return settings.model_copy(update={"config": settings.config.model_copy(update={"projects": projects})})
