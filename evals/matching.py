"""Scores how often a draft's true match is among its candidates, and with a model, how often it is named.

The folder has issues.jsonl, with a line of {key, title, description} for each issue of one home, and any
number of NAME.drafts.jsonl, with lines of {text, matches}. `matches` lists the keys that would be right.
"""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agents.base import Agent, Context, Failure
from agents.interfaces.tracker import Issue
from agents.project.backlog_matcher import backlog_matcher
from agents.project.issue_candidates import CANDIDATES
from agents.records.backlog import BacklogMatch
from agents.records.meeting import Meeting
from agents.records.ticket import MAX_TITLE, Ticket
from agents.records.transcript import Line, Transcript
from bot.cli import terminal
from bot.engine.core import Engine
from bot.features.backlog.filling import Filler
from bot.integrations.project import Integrations
from bot.integrations.tracker import Changes, home_of
from bot.queries.backlog import ChannelBacklog
from bot.routes import ROUTING
from bot.settings import Project, Settings
from bot.store.calls import spent
from bot.text import printable
from evals.extraction import Unscorable, answered_by

Model = TypeVar("Model", bound=BaseModel)

DRAFTS = ".drafts.jsonl"
DAY = dt.date(2026, 1, 5)
PAGE = 100
JOBS = 4


class Exported(BaseModel):
    key: str
    title: str
    description: str = ""


class Draft(BaseModel):
    text: str
    matches: list[str]


@dataclass(frozen=True)
class _Export:
    """A tracker that holds the folder's issues, all of them open."""

    issues: Sequence[Issue]

    def changes(self, cursor: str | None) -> Changes:
        start = int(cursor or 0)
        return Changes(self.issues[start : start + PAGE], str(start + PAGE), start + PAGE < len(self.issues))

    def issue(self, key: str) -> Issue | None:
        return next((one for one in self.issues if one.key == key), None)


@dataclass(frozen=True, kw_only=True)
class _Integrations(Integrations):
    export: _Export

    def standalone_tracker(self, home: str) -> Any:
        return self.export


@dataclass(frozen=True, kw_only=True)
class _Engine(Engine):
    export: _Export

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        return _Integrations(self.settings, self.settings.project(channel), self.database, export=self.export)


class _AsSpoken(Agent[Meeting, Ticket]):
    """Makes a ticket of a meeting's one line, with no rewording that could help the search."""

    name, group, title, produces = "as_spoken", "project", "Ticket", (Ticket,)

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Ticket]:
        text, evidence = ctx.run.transcript.lines[0].text, ctx.run.transcript.cite([1])
        return [Ticket(title=text[:MAX_TITLE], statement=text, nature="requirement", evidence=evidence)]


def report(folder: Path, only: str, settings: Settings) -> Iterator[str]:
    sets = {path.name.removesuffix(DRAFTS): _read(path, Draft) for path in sorted(folder.glob(only + DRAFTS))}
    exported = _read(folder / "issues.jsonl", Exported)
    if not (sets and exported):
        raise Unscorable(f"{folder} needs issues in issues.jsonl, and drafts in {only}{DRAFTS}.")
    issues = [
        Issue(one.key, f"https://tracker.invalid/{one.key}", one.title, one.description, "Open")
        for one in exported
    ]
    with _indexed(issues, sum(map(len, sets.values())), settings) as engine:
        channels = iter(engine.settings.config.projects["matching"].channels)
        backlog = ChannelBacklog(engine, next(channels))
        yield from backlog.progress()
        for name, drafts in sets.items():
            yield from map(printable, _candidates(name, drafts, backlog))
            if engine.claude:
                with ThreadPoolExecutor(JOBS) as pool:
                    named = list(pool.map(partial(_match, engine), drafts, channels))
                yield from map(printable, _verdicts(name, drafts, named))
        with engine.database.read() as session:
            yield answered_by(settings, spent(session))


@contextmanager
def _indexed(issues: Sequence[Issue], drafts: int, settings: Settings) -> Iterator[Engine]:
    """Yield an engine with a filled index. Each draft gets a channel, which hides it from the others."""
    project = Project(channels=tuple(f"C{n}" for n in range(drafts + 1)), jira=home_of(issues[0].key))
    config = settings.config.model_copy(update={"projects": {"matching": project}})
    routing = replace(ROUTING, routes={Meeting: [_AsSpoken(), backlog_matcher]})
    with TemporaryDirectory() as home:
        scratch = settings.model_copy(update={"home": Path(home), "config": config})
        with terminal.engine_for(scratch, routing, patience=terminal.PATIENCE) as plain:
            parts = {one.name: getattr(plain, one.name) for one in fields(Engine)}
            engine = _Engine(**parts, export=_Export(issues))
            fill, backlog, before = Filler(engine), ChannelBacklog(engine, "C0"), ""
            while backlog.version != before:
                before = backlog.version
                fill()
            yield engine


def _candidates(name: str, drafts: Sequence[Draft], backlog: ChannelBacklog) -> Iterator[str]:
    true = [draft for draft in drafts if draft.matches]
    try:
        found = backlog.similar([draft.text for draft in true], CANDIDATES)
    except Failure as failure:
        raise Unscorable(str(failure)) from None
    places = [
        next((n for n, one in enumerate(issues, 1) if one.key in draft.matches), None)
        for draft, issues in zip(true, found, strict=True)
    ]
    among, first = sum(map(bool, places)), places.count(1)
    yield f"{name}: among the {CANDIDATES} candidates for {among} of {len(true)}, and first for {first}"
    for draft, place in zip(true, places, strict=True):
        if not place:
            yield f"  no candidate is {draft.matches[0]}: {draft.text}"


def _match(engine: Engine, draft: Draft, channel: str) -> str | None:
    """Return the key that the draft's card names."""
    transcript = Transcript(
        format="plain", lines=(Line(n=1, speaker="Ana", start=None, end=None, text=draft.text),)
    )
    row = terminal.service_for(engine, channel).submit_meeting(Meeting(title="Sync", date=DAY), transcript)
    terminal.drain(engine, row.id)
    with engine.view(row.id) as run:
        notes = [one for one in map(run.read, run.records.values()) if isinstance(one, BacklogMatch)]
        causes = [step.says for step in run.steps() if step.says]
    if not notes or notes[0].verdict == "no verdict":
        raise Unscorable(f"A draft was not compared. {' '.join(notes[0].warnings if notes else causes)}")
    return notes[0].issue.key if notes[0].issue else None


def _verdicts(name: str, drafts: Sequence[Draft], named: Sequence[str | None]) -> Iterator[str]:
    pairs = list(zip(drafts, named, strict=True))
    right = sum(key in draft.matches for draft, key in pairs)
    false = [(draft, key) for draft, key in pairs if key and key not in draft.matches]
    true = sum(bool(draft.matches) for draft in drafts)
    yield f"{name}: named for {right} of {true}, with {len(false)} false among {len(drafts)} drafts"
    yield from (f"  falsely named {key}: {draft.text}" for draft, key in false)
    yield from (f"  not named {one.matches[0]}: {one.text}" for one, key in pairs if one.matches and not key)


def _read(path: Path, model: type[Model]) -> list[Model]:
    try:
        return [model.model_validate_json(line) for line in path.read_bytes().splitlines() if line.strip()]
    except OSError as error:
        raise Unscorable(f"Can't read {path}: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise Unscorable(": ".join((path.name, *map(str, first["loc"]), first["msg"]))) from None
