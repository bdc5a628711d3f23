"""Writes the digest: what waits on whom, and then what has happened since the last one."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

from agents.base import Context, NothingToDo
from agents.interfaces.activity import Activity
from agents.interfaces.memory import REPLACING
from agents.records import Fact, Record, Section
from agents.records.adr import Adr
from agents.records.bulletin import Bulletin, DigestTime, Frequency
from agents.records.minutes import Action, Decision
from agents.records.requirement import Requirement
from agents.reports import facts
from agents.reports.bulletin_writer import MOST, BulletinWriter, section
from agents.reports.work import AnyEntry
from agents.text import counted, day, dollars

AHEAD: dict[Frequency, int] = {"daily": 1, "weekly": 7}
"""The number of days in which an action counts as due."""
LONG_OVERDUE = dt.timedelta(14)
"""The age after which an action is only counted, or it would call for a digest every day for ever."""
ACTIONS = 200


class Digest(Bulletin, frozen=True):
    kind = "digest"
    prefix = "DIG"
    plural = "Digests"


class DigestWriter(BulletinWriter[DigestTime, Digest]):
    name = "digest"
    group = "project"
    title = "Digest"
    produces = (Digest,)

    def run_offline(self, subject: DigestTime, ctx: Context) -> Sequence[Digest]:
        title = f"📰 {subject.frequency.capitalize()} digest, {day(subject.today)}"
        since = day(subject.date_of(subject.since))
        if not (news := _news(subject, ctx)):
            if subject.asked:
                return [Digest(title=title, lead=f"Nothing waits, and nothing has changed since {since}.")]
            raise NothingToDo
        # Neither of these is news by itself. Each digest's own lead would otherwise call for the next.
        old = (
            ctx.use(Activity)
            .open(Action, 1, due=(dt.date.min, subject.today - LONG_OVERDUE - dt.timedelta(1)))
            .total
        )
        backlog = [f"{counted(old, 'action')}, by over {LONG_OVERDUE.days} days"] * bool(old)
        news += section("Long overdue", backlog, lambda text: (text,))
        usd = ctx.use(Activity).spent_usd(subject.span)
        spend = section("Spend", [f"{dollars(usd)} since {since}"] * (usd > 0), lambda text: (text,))
        return [Digest(title=title, sections=news + spend)]


def _news(time: DigestTime, ctx: Context) -> tuple[Section, ...]:
    activity, span, horizon = ctx.use(Activity), time.span, time.today + dt.timedelta(AHEAD[time.frequency])
    waiting = activity.waiting(MOST)
    due = activity.open(Action, ACTIONS, due=(time.today - LONG_OVERDUE, horizon))
    # Today's first, or a backlog would push them off the card.
    by_date = sorted(due.first, key=lambda entry: abs((entry.record.due or horizon) - time.today))
    undated = activity.undated(time.date_of(time.since), time.today)
    action = partial(facts.action_line, today=time.today, ctx=ctx)
    change, placed = partial(_change, ctx=ctx), partial(facts.status_line, ctx=ctx)
    return (
        *section(
            "Waiting", waiting.first, partial(facts.waiting_line, now=time.until, ctx=ctx), waiting.total
        ),
        *section("Decisions", _changed(time, ctx, Decision, Adr), change),
        *section("Requirements", _changed(time, ctx, Requirement), change),
        *section("Tickets", facts.tickets_moved(span, ctx), placed),
        *section("Bugs", facts.bugs_moved(span, ctx), placed),
        *section("Pull requests", facts.pulls_moved(span, ctx), placed),
        *section("Actions due", by_date, action, due.total),
        *section("Still open, with no date", undated, action),
    )


def _changed(time: DigestTime, ctx: Context, *kinds: type[Record]) -> list[AnyEntry]:
    """Return the records that were approved or withdrawn in the period. Repeats change nothing."""
    return [entry for entry in ctx.use(Activity).decided(time.span, *kinds) if not entry.targets("repeats")]


def _change(entry: AnyEntry, ctx: Context) -> Fact:
    if entry.state == "withdrawn":
        how = "withdrawn"
    elif later := entry.sources(*REPLACING):
        how = f"replaced by {later[0]}"
    elif earlier := entry.targets(*REPLACING):
        how = f"replaces {', '.join(earlier)}"
    else:
        how = "revised" if entry.approval and entry.approval.revised else ""
    return facts.record_line(entry, ctx, how)


digest = DigestWriter()
