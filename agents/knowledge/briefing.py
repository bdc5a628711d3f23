"""Writes a meeting's briefing: what was promised, what has been delivered, and what is still open."""

import datetime as dt
from collections.abc import Container, Sequence
from functools import partial
from zoneinfo import ZoneInfo

from agents.base import Context, NothingToDo
from agents.interfaces.activity import Activity, OpenDecisions
from agents.interfaces.memory import REPLACING, Entry, Memory, Origin
from agents.records import Fact, Section
from agents.records.bulletin import BriefingTime, Bulletin, Span
from agents.records.concerns import quote
from agents.records.meeting import Meeting
from agents.records.minutes import Action, Closure, Question
from agents.reports import facts
from agents.reports.bulletin_writer import BulletinWriter, section
from agents.reports.concerns import Occurrence, histories, once_a_meeting
from agents.reports.work import AnyEntry
from agents.text import clipped, day

LOOK_BACK = 100
"""How many of the channel's latest meetings of the type are read."""
MOST_OPEN = 2000
QUIET_AFTER = 3
"""The number of coach meetings in a row without a concern, after which it is left out until it comes up
again.
"""
QUOTES = 3

Held = Sequence[tuple[Entry[Meeting], float]]


class Briefing(Bulletin, frozen=True):
    kind = "briefing"
    prefix = "BRF"
    plural = "Briefings"


class Briefer(BulletinWriter[BriefingTime, Briefing]):
    name = "briefing"
    group = "knowledge"
    title = "Briefing"
    produces = (Briefing,)

    def run_offline(self, subject: BriefingTime, ctx: Context) -> Sequence[Briefing]:
        title = f"📌 Briefing for the {subject.type} meeting, {day(subject.today)}"
        held = ctx.use(Activity).meetings(LOOK_BACK, subject.type)
        if held and (sections := _sections(subject, held, ctx)):
            return [Briefing(title=title, sections=sections)]
        if not subject.asked:
            raise NothingToDo
        empty = "Nothing was promised, and nothing is open."
        return [
            Briefing(title=title, lead=empty if held else f"This channel has had no {subject.type} meeting.")
        ]


def _sections(time: BriefingTime, held: Held, ctx: Context) -> tuple[Section, ...]:
    meetings, (last, uploaded) = [one.origin for one, _ in held], held[0]
    # A transcript may be uploaded days after its meeting, and what was delivered meanwhile is news too.
    began = dt.datetime.combine(last.origin.date, dt.time(), ZoneInfo(time.zone)).timestamp()
    span = Span(min(began, uploaded), time.until)
    promises = _promises(meetings, ctx)
    still_open = _still_open([entry for entry, _ in promises.values()], ctx)
    fresh = [one for one in still_open if promises[one.id][1] == last.origin]
    older = [one for one in still_open if promises[one.id][1] != last.origin]
    asked = ctx.use(Memory).unrejected(Question, meetings)
    questions = [one for one in asked if one.weight == "key" and one.current and not one.closed]
    shipped: list[AnyEntry | facts.PullFor] = [*facts.tickets_moved(span, ctx), *facts.pulls_moved(span, ctx)]
    unreviewed = ctx.use(Activity).waiting(LOOK_BACK, among=meetings).first
    promised = partial(facts.action_line, today=time.today, ctx=ctx)
    return (
        *section(f"Promised on {day(last.origin.date)}, and still open", fresh, promised),
        *section("Still open from before", older, promised),
        *section("Concerns that keep coming up", _recurring(time, held, ctx), partial(_concern, ctx=ctx)),
        *section(
            "Delivered", _closed_promises(span, meetings, promises, ctx), lambda pair: _delivered(*pair, ctx)
        ),
        *section("Shipped", list(filter(facts.is_delivered, shipped)), partial(facts.status_line, ctx=ctx)),
        *ctx.use(OpenDecisions).section(),
        *section("Open questions", questions[::-1], partial(_question, ctx=ctx)),
        *section(
            "Not reviewed, so not counted here",
            unreviewed,
            partial(facts.waiting_line, now=time.until, ctx=ctx),
        ),
    )


def _promises(meetings: Sequence[Origin], ctx: Context) -> dict[str, tuple[AnyEntry, Origin]]:
    """Return these meetings' actions as they now stand, by id, each with the last meeting to promise it."""
    made = (one for one in ctx.use(Memory).unrejected(Action, meetings) if one.state == "approved")
    return {now.id: (now, one.origin) for one in made if (now := _current_version(one, ctx))}


def _current_version(action: AnyEntry, ctx: Context) -> AnyEntry | None:
    """Follow an action's repeats and replacements to the one in force.

    A promise to a coach is still one if it repeats another meeting's, or if another has changed it.
    """
    entry: AnyEntry | None = action
    passed = set()
    while entry and not entry.current and entry.id not in passed:
        passed.add(entry.id)
        entry = ctx.use(Memory).entry([*entry.targets("repeats"), *entry.sources(*REPLACING)][0])
    return entry


def _still_open(promises: Sequence[AnyEntry], ctx: Context) -> list[Entry[Action]]:
    """Return the promises that are still open, the soonest due first."""
    ids, origins = {one.id for one in promises}, list({one.origin for one in promises})
    found = ctx.use(Activity).open(Action, MOST_OPEN, among=origins).first
    return sorted(
        (one for one in found[::-1] if one.id in ids), key=lambda one: one.record.due or dt.date.max
    )


def _closed_promises(
    span: Span, meetings: Sequence[Origin], promises: Container[str], ctx: Context
) -> list[tuple[AnyEntry, Entry[Closure]]]:
    closures = [one for one in ctx.use(Activity).decided(span, Closure) if one.state == "approved"]
    # Go by the link, which moves on to a repeat when what it closed is withdrawn.
    closed = {id: closure for closure in closures for id in closure.targets("closes")}
    pairs = ((ctx.use(Memory).entry(id), closure) for id, closure in closed.items())
    return [(item, by) for item, by in pairs if item and (item.id in promises or item.origin in meetings)]


def _delivered(item: AnyEntry, closure: Entry[Closure], ctx: Context) -> Fact:
    how = clipped(closure.record.text, facts.TEXT)
    return *facts.record_line(item, ctx), " — ", ctx.use(Activity).cite(closure), f": {how}"


def _question(question: Entry[Question], ctx: Context) -> Fact:
    """Return an open question's line, marked if it is not reviewed.

    Its card holds nothing up, so it often goes unreviewed.
    """
    return facts.record_line(question, ctx, "" if question.state == "approved" else "not reviewed")


def _recurring(time: BriefingTime, held: Held, ctx: Context) -> list[Sequence[Occurrence]]:
    """Return the concerns that recur in the latest meetings, the most often raised first."""
    if time.type != "coach":
        return []
    recent = {one.id for one, _ in held[:QUIET_AFTER]}
    raised = map(once_a_meeting, histories((one for one, _ in held), ctx.use(Memory))[::-1])
    live = (one for one in raised if len(one) > 1 and one[-1].meeting.id in recent)
    return sorted(live, key=lambda history: -len(history))


def _concern(history: Sequence[Occurrence], ctx: Context) -> Fact:
    first, last = history[0], history[-1]
    count = f" — raised in {len(history)} meetings since {day(first.meeting.date)}"
    fact: Fact = ctx.use(Activity).cite(last.entry), f": {clipped(last.text, facts.TEXT)}{count}"
    for one in history[-QUOTES:]:
        held = ctx.use(Activity).cite(one.meeting).model_copy(update={"label": day(one.meeting.date)})
        fact += "\n", held, f": {quote(one.said, facts.TEXT)}"
    return fact


briefing = Briefer()
