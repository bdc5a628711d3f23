"""Finds the pull requests to review. Each is one run, which follows it through its pushes to its end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import delete, exists, func, select, tuple_
from sqlalchemy.exc import IntegrityError

from agents.code.diffs import Base
from agents.interfaces.activity import DAY
from agents.records import short_hash
from agents.records.pull import Pull, names_in
from agents.records.task import Ending
from bot.engine import control, privacy
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.engine.routing import AnyAgent
from bot.engine.run import WORKING, Refused, Run
from bot.features.pulls import verdicts
from bot.integrations.forge import OUR_BRANCHES, HostedForge, PullDetails
from bot.queries.named_issues import project_keys
from bot.settings import Project
from bot.store import records, runs
from bot.store.tables import UNASKED, PullRow, RunRow, StepRow, WatchRow

OURS = (OUR_BRANCHES, "countersign-inbox/")
AT_ONCE = 3
"""Reviews under way in one repository. The rest are started by later polls."""
AT_FIRST = 3
"""Of those that are open when review is turned on, and have changed within a day."""
STRANGERS_A_DAY = 10
"""New threads that wait for a click, in one repository."""
BURST = 60
"""Seconds. A push that follows another so soon is reviewed only once the pushes stop."""
MAX_DESCRIPTION = 12_000


@dataclass(frozen=True)
class Watched:
    engine: Engine
    project: Project
    name: str
    forge: HostedForge
    repo: str
    """As its rows name it."""

    @classmethod
    def of(cls, engine: Engine, project: Project, name: str) -> "Watched":
        forge = engine.integrations(project.channels[0]).hosted_forge(name)
        assert forge
        return cls(engine, project, name, forge, forge.name.lower())

    def rows(self) -> dict[int, PullRow]:
        """Of those that were open when last seen."""
        query = select(PullRow).filter_by(repo=self.repo, open=True)
        with self.engine.database.read() as session:
            return {
                row.number: row
                for row in session.scalars(query.where(PullRow.channel.in_(self.project.channels)))
            }

    def row(self, number: int) -> PullRow | None:
        query = select(PullRow).filter_by(repo=self.repo, number=number)
        with self.engine.database.read() as session:
            return session.scalar(query.where(PullRow.channel.in_(self.project.channels)))

    def gist(self, one: PullDetails) -> str:
        """What a review depends on. A new title or description counts only if it names another ticket."""
        names = names_in(one.title, one.branch, one.description[:MAX_DESCRIPTION])
        return short_hash([one.head, one.into, sorted(project_keys(self.project, names, self.name))])

    def subject(self, one: PullDetails) -> Pull:
        return Pull(
            repository=self.name,
            number=one.number,
            url=one.url,
            title=one.title,
            description=one.description[:MAX_DESCRIPTION],
            author=one.author,
            base=Base(branch=one.into, commit=self.forge.merge_base(one.into, one.head)),
            head=one.head,
            branch=one.branch,
            from_outside=one.fork or one.stranger,
        )

    def has_room(self, but: int = 0) -> bool:
        ours = (
            select(PullRow.run_id).filter_by(repo=self.repo).where(PullRow.channel.in_(self.project.channels))
        )
        at_work = select(func.count(StepRow.run_id.distinct())).where(
            StepRow.state.in_(WORKING),
            StepRow.agent.is_not(None),
            StepRow.run_id.in_(ours),
            StepRow.run_id != but,
        )
        with self.engine.database.read() as session:
            return (session.scalar(at_work) or 0) < AT_ONCE

    def takes_strangers(self) -> bool:
        begun = exists().where(StepRow.run_id == RunRow.id, StepRow.starts > 0)
        lately = (
            select(func.count())
            .select_from(RunRow)
            .join(PullRow)
            .where(
                PullRow.repo == self.repo,
                PullRow.channel.in_(self.project.channels),
                RunRow.started_at > time.time() - DAY,
                ~begun,
            )
        )
        with self.engine.database.read() as session:
            return (session.scalar(lately) or 0) < STRANGERS_A_DAY


def catch_up(engine: Engine) -> None:
    """With nothing new, it is one conditional request for each hundred open pull requests."""
    wanted = [
        (project, name, source.hosted_as.lower())
        for project in engine.settings.config.projects.values()
        for name, source in project.repositories.items()
        if source.hosted_as and source.review_pull_requests
    ]
    _stop_watching(
        engine, but=[(channel, repo) for project, _, repo in wanted for channel in project.channels]
    )
    for project, name, repo in wanted:
        with _checking(f"the pull requests of {repo}"):
            _look_over(Watched.of(engine, project, name))


def ask_for(engine: Engine, channel: str, name: str, number: int, by: str) -> RunRow:
    """Review one that the poll has passed over, such as an old one or a draft. Gives the run that has it."""
    watched = Watched.of(engine, engine.settings.project(channel), name)
    one, row = _open(watched, number), watched.row(number)
    if _is_ours(one):
        raise Refused(f"{name}#{number} is one of my own, and has been through its own review.")
    if row and row.run_id:
        _follow(watched, row, one)
    else:
        _begin(watched, one, by)
    row = watched.row(number)
    with engine.database.read() as session:
        return session.get_one(RunRow, row and row.run_id)


def try_alone(engine: Engine, row: RunRow, name: str, number: int, agent: AnyAgent) -> None:
    """One agent, in a thread of its own. Nothing is written on GitHub."""
    watched = Watched.of(engine, engine.settings.project(row.channel), name)
    control.start_once(engine, row, watched.subject(_open(watched, number)), only=agent)


def _open(watched: Watched, number: int) -> PullDetails:
    one = watched.forge.pull_details(number)
    if one.state != "open":
        raise Refused(f"{watched.name}#{number} has been {one.state}, so there is nothing to review.")
    return one


@contextmanager
def _checking(what: str) -> Iterator[None]:
    with checking(what), suppress(IntegrityError):  # Another worker has just done the same.
        yield


def _stop_watching(engine: Engine, but: list[tuple[str, str]]) -> None:
    """So that turning it on again begins afresh, and not with all that was opened meanwhile."""
    unwanted = tuple_(WatchRow.channel, WatchRow.repo).not_in(but)
    with engine.database.read() as session:
        any_left = session.scalar(select(WatchRow.repo).where(unwanted).limit(1))
    if any_left:
        with engine.database.write() as session:
            session.execute(delete(WatchRow).where(unwanted))


def _is_ours(one: PullDetails) -> bool:
    """Only those who may push can make such a branch. The author is no sign: the token may be a person's."""
    return not one.fork and one.branch.startswith(OURS)


def _look_over(watched: Watched) -> None:
    listed = {one.number: one for one in watched.forge.open_pulls()}
    ready = sorted(
        (one for one in listed.values() if not (one.draft or _is_ours(one))), key=lambda one: one.number
    )
    _pass_over_the_old(watched, ready)
    rows = watched.rows()
    for number in rows.keys() - listed.keys():
        with _checking(f"{watched.repo}#{number}"):
            _look_for_end(watched, rows[number])
    for one in ready:
        if watched.engine.winding_down:
            return
        with _checking(f"{watched.repo}#{one.number}"):
            row = rows.get(one.number) or watched.row(one.number)
            if row and row.run_id:
                _follow(watched, row, one)
            elif row and row.open and row.gist == watched.gist(one):
                continue
            elif watched.takes_strangers() if one.fork or one.stranger else watched.has_room():
                _begin(watched, one, UNASKED)


def _pass_over_the_old(watched: Watched, ready: list[PullDetails]) -> None:
    """At the first look, most of what is open is left until its next push."""
    channel = watched.project.channels[0]
    known = (
        select(WatchRow.repo)
        .filter_by(repo=watched.repo)
        .where(WatchRow.channel.in_(watched.project.channels))
    )
    with watched.engine.database.read() as session:
        if session.scalar(known):
            return
    latest = sorted(ready, key=lambda one: (one.updated_at, one.number), reverse=True)
    fresh = [one for one in latest if one.updated_at > time.time() - DAY][:AT_FIRST]
    old = [
        (one, row)
        for one in latest
        if one not in fresh
        if not ((row := watched.row(one.number)) and row.run_id)
    ]
    with watched.engine.database.write() as session:
        session.add(WatchRow(channel=channel, repo=watched.repo))
        for one, row in old:
            key = {"channel": row.channel if row else channel, "repo": watched.repo, "number": one.number}
            session.merge(PullRow(**key, gist=watched.gist(one), open=True))


def _begin(watched: Watched, one: PullDetails, by: str) -> None:
    subject, channel = watched.subject(one), watched.project.channels[0]
    waits = subject.from_outside and by == UNASKED
    origin = f"{runs.PULL}{watched.repo}#{one.number} {channel}"
    # The keys have the first channel wherever the thread goes, so that two workers collide on them.
    shown_in = privacy.channel_for_code(watched.engine, watched.project)
    row = RunRow(origin=origin, channel=shown_in, started_by=by, state="waiting" if waits else "active")
    passed_over = watched.row(one.number)

    def note(run: Run) -> None:
        key = {
            "channel": passed_over.channel if passed_over else channel,
            "repo": watched.repo,
            "number": one.number,
        }
        run.session.merge(PullRow(**key, run_id=run.row.id, gist=watched.gist(one), open=True))

    control.start_once(watched.engine, row, subject, also=note)


def _follow(watched: Watched, row: PullRow, one: PullDetails) -> None:
    assert row.run_id
    subject = None
    if not (row.open and row.gist == watched.gist(one)):
        # The listing may be older than the row.
        if (one := watched.forge.pull_details(one.number)).state != "open":
            return
        subject = watched.subject(one)
    elif not row.put_off:
        return
    gist, room = watched.gist(one), watched.has_room(but=row.run_id)
    burst = min(BURST, watched.engine.settings.config.poll_seconds)
    with watched.engine.change(row.run_id) as run:
        now = run.session.get_one(PullRow, (row.channel, row.repo, row.number))
        if (now.gist, now.open, now.put_off) != (row.gist, row.open, row.put_off):
            return  # Another worker got here first, perhaps with a later commit.
        reopened, calm = not now.open, time.time() - run.row.started_at >= burst
        now.gist, now.open = gist, True
        if run.row.state == "forgotten":
            return
        if subject and ((reopened and _reopen(run)) or row.gist != gist):
            _start_over(run, subject)
        elif not now.put_off:
            return
        # A leg that is finished starts nothing. One that waits for a click needs no other delay.
        now.put_off = run.first_leg.finished = run.row.state == "active" and not (calm and room)


def _start_over(run: Run, subject: Pull) -> None:
    """What was found in the last commit goes, and so does whatever is still at work on it."""
    records.revise(
        run.session, run.subject, subject.model_copy(update={"noted": verdicts.was_noted(run)}), None
    )
    run.restart(needs_start=subject.from_outside)
    run.log("github", "pushed", f"{run.subject.name} at {subject.head[:7]}")


def _look_for_end(watched: Watched, row: PullRow) -> None:
    """A listing can miss one that is still open, if another closes between its pages."""
    key = (row.channel, row.repo, row.number)
    if not row.run_id:
        with watched.engine.database.write() as session:
            session.get_one(PullRow, key).open = False
        return
    if (one := watched.forge.pull_details(row.number)).state == "open":
        return
    with watched.engine.change(row.run_id) as run:
        now = run.session.get_one(PullRow, key)
        now.open = now.put_off = False
        if not (run.ended or run.row.state == "forgotten"):
            _end(run, Ending(merged=one.state == "merged", url=one.url))


def _end(run: Run, ending: Ending) -> None:
    if not verdicts.settled(run) or run.unfinished:
        run.first_leg.subject_hash = ""  # It was cut short, and starts over if it is reopened.
    for row in verdicts.outgoing(run) if ending.merged else ():
        run.decide_as_before(row)  # A prompt's approval is of its text, in whichever commit.
    _place(run, "merged" if ending.merged else "closed")
    run.close(ending, "The pull request is no longer open.")
    run.log("github", "merged" if ending.merged else "closed", run.subject.name)


def _reopen(run: Run) -> bool:
    """True if its review was cut short."""
    run.reopen()
    _place(run, None)
    run.log("github", "reopened", run.subject.name)
    return run.first_leg.subject_hash != run.subject.hash


def _place(run: Run, status: str | None) -> None:
    if (verdict := verdicts.stored(run)) and (place := run.places.get(verdict.name)):
        place.status, place.done = status, status == "merged"
