"""`countersign prompts`. It works on the bot's database, whether or not the bot is running."""

import getpass
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from agents.text.credentials import masked
from bot.cli.errors import configured, fail
from bot.text import printable

if TYPE_CHECKING:
    from bot.engine.core import Engine
    from bot.features.prompts.status import Proposal
    from bot.store.tables import Verdict

cli = typer.Typer(help="See, approve and roll back the wording of prompts.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="An agent's name, or a card's id such as PRM-003.")]
Version = Annotated[str, typer.Argument(help="The new version's hash, as diff shows it.")]
Project = Annotated[str | None, typer.Option(help="A project's name, or the id of a channel.")]


@cli.command("list")
def list_(
    project: Project = None, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """What is in force, what waits, and what is broken."""
    from agents.records.prompt_change import SHORT
    from bot.features.prompts.status import status_of

    with _engine() as engine:
        projects = {name: status_of(engine, home) for name, home in _projects(engine, project).items()}
    if as_json:
        listed = [
            {
                "project": name,
                "in_force": [
                    {"agent": one.agent, "hash": one.hash, "source": one.source} for one in now.in_force
                ],
                "waiting": [
                    {"agents": one.agents, "hash": one.version, "status": one.status} for one in now.waiting
                ],
                "faults": now.faults,
            }
            for name, now in projects.items()
        ]
        print(json.dumps(listed))
        return
    for name, now in projects.items():
        _print(f"{name}:")
        for one in now.in_force:
            card = f", approved as {one.approval.seen.name}" if one.approval else ""
            _print(f"  {one.agent:<24}{one.hash[:SHORT]}  {one.source}{card}")
        for edit in now.waiting:
            _print(f"  New: {edit.version} of {', '.join(edit.agents)} {edit.status}")
        for fault in now.faults:
            _print(f"  To fix: {fault}")
    if not projects:
        print("No project has used a prompt yet.")


@cli.command()
def show(
    path: Annotated[str, typer.Argument(help="An agent's name, or the path of an included file.")],
) -> None:
    """Print a packaged prompt, to start an override from."""
    from bot.features.prompts.versions import agents_with_prompts, as_packaged, path_of
    from bot.routes import ROUTING

    agents = agents_with_prompts(ROUTING)
    files = {name: text for agent in agents.values() for name, text in as_packaged(agent).files.items()}
    if (name := path_of(agents[path]) if path in agents else path) not in files:
        fail(f"There is no prompt called {path}. There are: {', '.join(agents)}.")
    print(name, file=sys.stderr)
    print(files[name], end="")


@cli.command()
def diff(name: Name, project: Project = None) -> None:
    """Show a waiting edit, and how it did against the wording in force."""
    from agents.records.prompt_change import PromptChange

    with _engine() as engine:
        edit = _waiting(engine, project, name)
    assert edit.card_view and isinstance(edit.card_view.record, PromptChange)
    card = edit.card_view.record
    caveats = [warning for warning in edit.card_view.warnings if warning not in card.findings]
    _print(f"{edit.seen.name}, for {card.agents}: {card.cause}", "", card.diff, "")
    _print(*filter(None, [card.report]), *caveats)
    where = f" --project {project}" if project else ""
    _print(f"To approve it: countersign prompts approve {edit.seen.name} {edit.version}{where}")


@cli.command()
def approve(name: Name, version: Version, project: Project = None) -> None:
    """Put a waiting edit into force."""
    _decide_waiting(name, version, project, "approved", "is in force for")


@cli.command()
def reject(
    name: Name, version: Annotated[str | None, typer.Argument()] = None, project: Project = None
) -> None:
    """Turn a waiting edit down. That text is not asked about again."""
    _decide_waiting(name, version, project, "rejected", "is rejected for")


@cli.command()
def rollback(name: Name, project: Project = None) -> None:
    """Withdraw the approval of the wording in force, which brings back the one before."""
    from agents.records.prompt_change import SHORT
    from bot.features.prompts.status import status_of

    with _engine() as engine:
        _require_known(engine, name)
        approvals = {
            one.approval.run.id: one.approval
            for home in _projects(engine, project).values()
            for one in status_of(engine, home).in_force
            if one.approval and (name == one.agent or name.upper() == one.approval.seen.name)
        }
        edit = _only(
            list(approvals.values()),
            f"No approved wording of {name} is in force, so there is none to roll back.",
        )
        _decide(engine, edit, "rejected")
        for one in status_of(engine, edit.run.channel).in_force:
            if one.agent in edit.agents:
                _print(f"{edit.seen.name} is withdrawn. {one.agent} is at {one.hash[:SHORT]} ({one.source}).")


def _decide_waiting(
    name: str, version: str | None, project: str | None, verdict: "Verdict", outcome: str
) -> None:
    from agents.records.prompt_change import SHORT, version_of

    with _engine() as engine:
        edit = _waiting(engine, project, name)
        if version is not None and not (
            len(version) >= SHORT and version_of(edit.edit.changes).startswith(version)
        ):
            fail(f"{version} is not the version that waits. See it with: countersign prompts diff {name}")
        _decide(engine, edit, verdict)
    _print(f"{edit.seen.name}: {edit.version} {outcome} {', '.join(edit.agents)}.")


def _decide(engine: "Engine", edit: "Proposal", verdict: "Verdict") -> None:
    from agents.interfaces.memory import AT_TERMINAL
    from bot.cli.terminal import service_for

    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = "someone"
    service_for(engine, edit.run.channel, AT_TERMINAL + user).decide(edit.run, edit.seen, verdict)


def _waiting(engine: "Engine", project: str | None, name: str) -> "Proposal":
    from bot.features.prompts.status import waiting

    _require_known(engine, name)
    edits = [
        edit
        for home in _projects(engine, project).values()
        for edit in waiting(engine, engine.settings.project(home))
        if name in edit.agents or (edit.card_view and edit.seen.name == name.upper())
    ]
    edit = _only(
        edits,
        f"No edit of {name} is waiting. A running bot notices one at its next poll, "
        "unless that text was rejected: Reopen on its card then offers it again.",
    )
    if not edit.card_view:
        fail(f"The edit of {name} {edit.status}")
    return edit


def _require_known(engine: "Engine", name: str) -> None:
    from agents.prompting.validation import did_you_mean
    from agents.records.prompt_change import PromptChange
    from bot.features.prompts.versions import agents_with_prompts

    agents = agents_with_prompts(engine.routing)
    if name not in agents and not name.upper().startswith(f"{PromptChange.prefix}-"):
        fail(f"There is no prompt called {name}.{did_you_mean(name, agents)}")


def _only(edits: list["Proposal"], if_none: str) -> "Proposal":
    if len(edits) != 1:
        fail("Several projects have one. Choose with --project." if edits else if_none)
    return edits[0]


def _projects(engine: "Engine", chosen: str | None) -> dict[str, str]:
    """Return each project's first channel, by name. A channel that is its own project goes by its id."""
    from bot.features.prompts.status import home_channels

    names = {project.channels[0]: name for name, project in engine.settings.config.projects.items()}
    projects = {names.get(home, home): home for home in home_channels(engine)}
    if chosen is None:
        return projects
    its = engine.settings.project(projects.get(chosen, chosen)).channels[0]
    if its not in projects.values():
        fail(f"There is no project called {chosen}. There are: {', '.join(projects) or 'none'}.")
    return {names.get(its, its): its}


@contextmanager
def _engine() -> Iterator["Engine"]:
    """Open an engine on the bot's database. It runs no step, and a running bot redraws what it changes."""
    from bot.cli.terminal import engine_for
    from bot.engine.run import Refused

    with configured() as settings:
        try:
            with engine_for(settings.offline(), url=settings.bot_database) as engine:
                yield engine
        except Refused as refusal:
            fail(str(refusal))


def _print(*texts: str) -> None:
    print("\n".join(printable(line) for text in texts for line in masked(text).split("\n")))
