"""The `countersign` command. Results go to standard output; progress and faults to standard error.

Commands import what they need when they run, so that `read` does not wait for Slack's or SQL's libraries.
"""

import gc
import io
import json
import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from bot import logs
from bot.cli import database, prompts, records
from bot.cli.data_folder import Folder, beside_bot, note_start
from bot.cli.errors import configured, fail, say
from bot.cli.files import load, name_of
from bot.cli.signals import Signals
from bot.text import spoken

if TYPE_CHECKING:
    from bot.cli.drafting import ProcessedMeeting
    from bot.routing import AnyAgent
    from bot.settings import Settings

log = logging.getLogger(__name__)

OFFLINE = "ANTHROPIC_API_KEY is not set, so drafts will come from plain rules, marked offline."

cli = typer.Typer(help="Agents draft, people countersign.", add_completion=False, no_args_is_help=True)
cli.add_typer(prompts.cli, name="prompts")
cli.add_typer(database.cli)
cli.add_typer(records.cli)

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Comment = Annotated[
    str, typer.Option(help="Context for the agents, like an upload's comment. May give the date.")
]
ProjectName = Annotated[str | None, typer.Option(help="Use this project's glossary, from countersign.toml.")]
PublicUrl = Annotated[str | None, typer.Option(help="The bot's public https address, for HTTP mode.")]
Without = Annotated[
    list[str] | None, typer.Option(help="Leave /ship or /standup to another app. Can be repeated.")
]


def main() -> None:
    # At the default, collections take a fifth of the time that the libraries need to load.
    gc.set_threshold(20_000)
    logs.begin()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    cli()


@cli.command()
def init(url: PublicUrl = None, without: Without = None) -> None:
    """Set the bot up in this folder, or add a project. It asks for each token, and checks it."""
    # On a dumb terminal, the prompts would show a token as it is typed.
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") in ("dumb", "unknown"):
        fail("init needs a terminal to ask its questions. Without one, see docs/setup.md.")
    try:
        from bot.cli.app_manifest import app_manifest
        from bot.cli.init.questions import heading, tell
        from bot.cli.init.steps import set_up

        with configured():
            set_up(app_manifest(url, without or ()), url)
        heading("Doctor")
        passes = _passes_doctor(tell)
    except (KeyboardInterrupt, EOFError):
        say("Stopped. What was saved is kept: run init again to go on.")
        raise typer.Exit(130) from None
    heading("Next")
    if not passes:
        tell(f"Put right what failed, then run: {sys.argv[0]} init")
        raise typer.Exit(1)
    tell(f"Start the bot from this folder, or restart it: {sys.argv[0]} serve")
    tell("Then drop a transcript in a channel that it has been invited to.")


@cli.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Where to listen for health checks, metrics, webhooks, MCP and HTTP mode.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 picks a free one.", show_default="3000")
    ] = None,
    stop_seconds: Annotated[
        int, typer.Option(min=0, max=3600, help="How long running steps get to finish after SIGTERM.")
    ] = 20,
) -> None:
    """Run the bot in Slack."""
    signals = Signals(stop_seconds)
    with configured() as settings:
        logs.for_service(settings.countersign_log_format, settings.countersign_log_level, settings.secrets)
        from bot import app

        bot = app.running(settings, host=host, port=port, grace=stop_seconds, before_work=signals.work_begins)
        with bot as where:
            note_start(settings.home)
            if not settings.has_claude:
                log.warning(OFFLINE)
            _until_stopped(signals, f"Countersign is listening: {where}")


@cli.command()
def demo(port: Annotated[int, typer.Option(min=0, max=65535)] = 8765) -> None:
    """Run the same bot against a local workspace, in your browser."""
    signals = Signals(0)
    from bot.cli import demo

    signals.work_begins()
    with configured() as settings, demo.running(settings, port) as address:
        if not settings.has_claude:
            say(OFFLINE)
        _until_stopped(signals, f"Open {address} in your browser.")


@cli.command()
def mcp(
    project: Annotated[str, typer.Option(help="A project in countersign.toml.")], folder: Folder = None
) -> None:
    """Serve a project's record to a coding agent, over MCP on standard input and output."""
    from bot.engine.run import Refused
    from bot.mcp import stdio

    with beside_bot(folder) as engine:
        try:
            stdio.serve(engine, project)
        except Refused as refusal:
            fail(str(refusal))


@cli.command()
def manifest(url: PublicUrl = None, without: Without = None) -> None:
    """Print the Slack app manifest."""
    from bot.cli.app_manifest import app_manifest, commands_taken

    app = app_manifest(url, without or ())
    print(json.dumps(app, indent=2))
    if warning := commands_taken(app):
        say(warning)


@cli.command()
def doctor() -> None:
    """Check every token, scope and setting, and say how to fix what is wrong."""
    raise typer.Exit(not _passes_doctor(partial(print, flush=True)))


@cli.command()
def rebuild() -> None:
    """Write the record repositories in the data folder again, from the database."""
    from agents.base import Failure
    from bot.cli.terminal import engine_for
    from bot.features.publishing.rebuild import rebuild

    with configured() as settings, engine_for(settings, url=settings.bot_database) as engine:
        try:
            written = rebuild(engine)
        except Failure as failure:
            fail(str(failure))
    for folder, files in written.items():
        print(f"{folder}: {files} file{'s' * (files != 1)}")
    if not written:
        print("No records have been published to the data folder.")


@cli.command()
def read(file: Path, as_json: Json = False) -> None:
    """Show a transcript as the agents will see it."""
    transcript = load(file) or _exit()
    if as_json:
        print(json.dumps({"speakers": transcript.speakers, **transcript.model_dump(mode="json")}))
        return
    say(f"{transcript.format}: {len(transcript.lines)} lines, {len(transcript.speakers)} speakers")
    print("\n".join(map(spoken, transcript.lines)))


@cli.command()
def process(
    files: list[Path],
    as_json: Json = False,
    out: Annotated[
        Path | None, typer.Option(help="Write the records here, and compare them with those already here.")
    ] = None,
    only_new: Annotated[
        bool, typer.Option("--only-new", help="Pass over transcripts that have records in --out.")
    ] = False,
    comment: Comment = "",
    project: ProjectName = None,
    wait_seconds: Annotated[
        int, typer.Option(min=0, help="How long to wait for a service that is failing.")
    ] = 20,
) -> None:
    """Draft minutes, requirements, decisions and actions, with no Slack."""
    from bot.cli.batch.process import Batch

    if only_new and not out:
        fail("--only-new needs --out.")
    with configured() as settings:
        batch = Batch(settings, _channel(settings, project), out, say)
        read = [(name_of(file), transcript) for file in files if (transcript := load(file))]
        done = [_show(result, as_json) for result in batch.process(read, comment, only_new, wait_seconds)]
    raise typer.Exit(len(read) < len(files) or not all(done))


@cli.command("import")
def import_history(
    folder: Annotated[Path, typer.Argument(help="Transcripts, at any depth.", exists=True, file_okay=False)],
    channel: Annotated[str, typer.Option(help="The id of the Slack channel that they belong to.")],
    doubtful_too: Annotated[
        bool, typer.Option("--all", help="Also take files that only may be meetings, such as notes.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask before spending.")] = False,
) -> None:
    """Bring in past meetings, to be searched and compared with. Nothing is approved, and nobody notified."""
    from bot.cli.history.command import import_folder

    with configured() as settings:
        raise typer.Exit(import_folder(settings, folder, channel, doubtful_too, yes))


@cli.command()
def check_repo(
    folder: Annotated[Path, typer.Argument(help="A git repository.")] = Path(), as_json: Json = False
) -> None:
    """Set a repository up and run its checks in the sandbox, as /ship does first. It needs no key."""
    from agents.base import Failure
    from bot.cli.check_repo import check_repo

    with configured() as settings:
        try:
            passed = check_repo(settings, folder, as_json)
        except Failure as failure:
            fail(str(failure))
    raise typer.Exit(not passed)


@cli.command()
def ship(
    task: Annotated[str, typer.Argument(help="An issue's key, or a sentence.")],
    repo: Annotated[Path, typer.Option(help="The git repository that gets the branch.")] = Path(),
    base: Annotated[str | None, typer.Option(help="The branch to start from, if not the default.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each step and each test run.")] = False,
) -> None:
    """Plan, write, review and test a change, asking at each gate. The result is a new branch."""
    if verbose:
        logs.set_level("info")
    _ship(task, repo, None, base)


@cli.command()
def run(
    agent: str,
    file: Annotated[Path, typer.Argument(help="A transcript, or - for standard input.")] = Path("-"),
    as_json: Json = False,
    comment: Comment = "",
    project: ProjectName = None,
    repo: Annotated[Path, typer.Option(help="The repository, for the planner.")] = Path(),
) -> None:
    """Run one agent alone. A checker takes each line as a draft; clarifier and planner take a task."""
    from agents.records.meeting import Meeting
    from agents.records.task import Task
    from agents.text.encoding import decoded
    from bot.cli.drafting import process_transcript
    from bot.routes import ROUTING

    if not (only := ROUTING.agents.get(agent)):
        fail(f"There is no agent called {agent}. There are: {', '.join(ROUTING.agents)}.")
    if (subject := ROUTING.starts_from(only)) not in (Meeting, Task):
        triggers = "; ".join(ROUTING.triggers(only))
        fail(f"{agent} can't run alone on a transcript or a task. It is set off by: {triggers}.")
    with configured() as settings:
        if subject is Task:
            data = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
            _ship(decoded(data) or fail(f"{name_of(file)} holds no text."), repo, only)
        channel, transcript = _channel(settings, project), load(file) or _exit()
        done = _show(
            process_transcript(transcript, name_of(file), settings, comment, channel, only, say), as_json
        )
    raise typer.Exit(not done)


@cli.command()
def agents(as_json: Json = False) -> None:
    """List the agents, what sets each off, and what it produces."""
    from rich.console import Console
    from rich.table import Column, Table

    from bot.routes import ROUTING

    rows = [
        (agent.name, agent.group, ROUTING.triggers(agent), [kind.kind for kind in agent.produces], agent.tier)
        for agent in ROUTING.agents.values()
    ]
    columns = ("name", "group", "triggers", "produces", "tier")
    if as_json:
        print(json.dumps([dict(zip(columns, row, strict=True)) for row in rows]))
        return
    table = Table(Column("name", no_wrap=True), *columns[1:], box=None)
    for name, group, triggers, produces, tier in rows:
        table.add_row(name, group, ", ".join(triggers), ", ".join(produces), tier or "code")
    Console().print(table)


def _passes_doctor(show: Callable[[str], None]) -> bool:
    from bot.cli.doctor import examine

    with configured() as settings:
        states = []
        for finding in examine(settings):
            show(str(finding))
            states.append(finding.state)
    return "fail" not in states


def _ship(words: str, repo: Path, only: "AnyAgent | None", base: str | None = None) -> NoReturn:
    from agents.base import Failure
    from bot.cli.ship import ship as ship_in_terminal
    from bot.engine.run import Refused

    with configured() as settings:
        try:
            ship_in_terminal(settings, words, repo, only, base)
        except (Refused, Failure) as refusal:
            fail(str(refusal))
    raise typer.Exit


def _channel(settings: "Settings", project: str | None) -> str:
    from bot.cli.terminal import CHANNEL

    if project and project not in settings.config.projects:
        fail(f"countersign.toml has no project called {project}.")
    return settings.config.projects[project].channels[0] if project else CHANNEL


def _show(result: "ProcessedMeeting", as_json: bool) -> bool:
    """Print a processed meeting, and return whether every step succeeded."""
    from bot.cli.report import as_text

    for credential in result.masked:
        say(f"countersign: {result.file}: masked {credential}. Rotate it.")
    for failure in result.failures:
        say(f"countersign: {result.file}: {failure}")
    print(result.model_dump_json() if as_json else as_text(result) + "\n", flush=True)
    return not result.failures


def _until_stopped(signals: Signals, announcement: str) -> None:
    _favour_clicks()
    print(announcement, flush=True)
    signals.asked.wait()


def _favour_clicks() -> None:
    """Tune the interpreter for short pauses, so that a click is answered quickly while steps run."""
    # A click gives up the interpreter at each query, and a busy thread then keeps it for this long.
    sys.setswitchinterval(0.0005)
    # A full collection would otherwise stop every thread while it walks the libraries' many classes.
    gc.freeze()
    # Many short pauses, in place of the few long ones that suited loading.
    gc.set_threshold(2_000, 5, 200)


def _exit() -> NoReturn:
    raise typer.Exit(1)
