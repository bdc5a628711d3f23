"""The lines that digests, alerts and briefings have in common."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from agents.base import Context
from agents.interfaces.activity import Activity, TeamPull, Waiting
from agents.interfaces.memory import Entry, Memory
from agents.records import Cite, Fact, Person, joined
from agents.records.bug import Bug, UnfiledBug
from agents.records.bulletin import Span
from agents.records.minutes import Action
from agents.records.pull_request import PullRequest
from agents.records.ticket import Ticket
from agents.reports.lookup import named_by
from agents.reports.work import AnyEntry, Work, done
from agents.text import clipped, counted, day, lasting

TEXT = 160
NAMED = 5


def record_line(entry: AnyEntry, ctx: Context, how: str = "") -> Fact:
    """Return a record's line: "DEC-003 (withdrawn): Use Postgres." """
    return ctx.use(Activity).cite(
        entry
    ), f"{f' ({how})' if how else ''}: {clipped(entry.record.card().text, TEXT)}"


def people(users: Sequence[str], ctx: Context) -> Fact:
    if not users:
        return ("anyone who may approve",)
    named = (Person(name=ctx.use(Memory).name_of(user), user=user) for user in users[:NAMED])
    return joined(" or ", ((person,) for person in named))


def waiting_line(waiting: Waiting, now: float, ctx: Context) -> Fact:
    what = [counted(len(waiting.cards), "card")] if waiting.cards else []
    what += [counted(waiting.stopped, "stopped step")] if waiting.stopped else []
    what += ["a press of Start"] if waiting.unstarted else []
    head, age = f": {' and '.join(what)} waiting on ", f" for {lasting(now - waiting.since)}"
    return ctx.use(Activity).cite(waiting.origin), head, *people(waiting.on, ctx), age


def action_line(entry: Entry[Action], today: dt.date, ctx: Context) -> Fact:
    action, due = entry.record, entry.record.due
    when = "" if not due else ", due today" if due == today else f", {'was ' * (due < today)}due {day(due)}"
    # The owner is notified in one channel, and not in each that the project has.
    owner = action.owner if not action.owner or ctx.use(Memory).is_own(entry.origin) else action.owner.name
    return *record_line(entry, ctx), " — ", owner or "nobody named", when


def tickets_moved(span: Span, ctx: Context) -> list[Entry[Ticket]]:
    """Return one ticket for each issue that was filed or changed its status in the span.

    An issue may have been through several records, and the last has its title.
    """
    return list({one.placed.key: one for one in ctx.use(Activity).moved(span, Ticket) if one.placed}.values())


def bugs_moved(span: Span, ctx: Context) -> list[AnyEntry]:
    """Return the bugs that moved in the span. Those that are only on record count when they are approved."""
    kept = (one for one in ctx.use(Activity).decided(span, UnfiledBug) if one.state == "approved")
    return [*ctx.use(Activity).moved(span, Bug), *kept]


@dataclass(frozen=True)
class PullFor:
    """A person's pull request, with the records that it is for."""

    pull: TeamPull
    records: Sequence[AnyEntry]


def pulls_moved(span: Span, ctx: Context) -> list[Entry[PullRequest] | PullFor]:
    """Return the bot's pull requests that moved in the span, and people's that are for a record."""
    activity = ctx.use(Activity)
    peoples = (PullFor(pull, named_by(ctx.use(Memory), pull)) for pull in activity.pulls_moved(span))
    return [
        *Work(activity.moved(span, PullRequest)).all(PullRequest),
        *(one for one in peoples if one.records),
    ]


def is_delivered(one: AnyEntry | PullFor) -> bool:
    return one.pull.merged if isinstance(one, PullFor) else done(one)


def status_line(one: AnyEntry | PullFor, ctx: Context) -> Fact:
    if isinstance(one, PullFor):
        return _pull_line(one.pull, one.records, ctx)
    status = one.placed.status if one.placed else ""
    if isinstance(one.record, Ticket) and one.record.linked:
        return record_line(one, ctx, ", ".join(filter(None, (f"linked to {one.record.source}", status))))
    fresh = "filed" if isinstance(one.record, Ticket) else "opened"
    return record_line(one, ctx, (status or fresh) if one.placed else "")


def _pull_line(pull: TeamPull, records: Sequence[AnyEntry], ctx: Context) -> Fact:
    cites = {cite.label: (cite,) for cite in map(ctx.use(Activity).cite, records[:NAMED])}
    how = "opened" if pull.status == "open" else pull.status
    words = f" ({how}): {clipped(pull.title, TEXT)} — {pull.author}, for "
    # It has a record's id, so that the line is erased with that record's meeting.
    return Cite(id=records[0].id, label=pull.key, url=pull.url), words, *joined(", ", cites.values())
