"""What has become overdue or stuck since the last check.

Each trouble has a moment at which it falls due, and the checks' periods neither overlap nor leave gaps. So
each is said once, and nothing has to remember what was said.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.activity import HOUR, Activity
from agents.interfaces.memory import Entry, Memory, Origin
from agents.records import Cite, Fact, joined
from agents.records.bulletin import AlertCheck, Bulletin
from agents.records.minutes import Action
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports import facts
from agents.reports.bulletin_writer import MOST, section
from agents.reports.work import BUILT_ON, level_of
from agents.text import counted, day

P0_HOURS, CONFLICT_HOURS, GATE_HOURS = 48, 24, 72
MORNING = dt.time(8)
"""An action is overdue from the morning after its day."""
ACTIONS = 500
IN_A_LINE = 10
TITLE = "⏰ Alerts"

Trouble = tuple[Origin, Fact]


class Alerts(Bulletin, frozen=True):
    kind = "alert"
    prefix = "ALR"
    plural = "Alerts"

    @property
    def on_card(self) -> int:
        return MOST


class Alerter(Agent[AlertCheck, Alerts]):
    name = "alerts"
    group = "project"
    title = "Alerts"
    produces = (Alerts,)

    def run(self, subject: AlertCheck, ctx: Context) -> Sequence[Alerts]:
        troubles: defaultdict[Origin, list[Fact]] = defaultdict(list)
        for find in (_unattended, _conflicts, _overdue, _left_waiting):
            for origin, fact in find(subject, ctx):
                troubles[origin].append(fact)
        if not (troubles or subject.asked):
            raise NothingToDo

        if not troubles:
            return [Alerts(title=TITLE, lead="Nothing has become overdue or stuck since the last check.")]
        lines = [
            (ctx.use(Activity).cite(origin), ": ", *joined("; ", found[start : start + IN_A_LINE]), ".")
            for origin, found in troubles.items()
            for start in range(0, len(found), IN_A_LINE)
        ]
        return _paged(lines)


def _paged(lines: Sequence[Fact]) -> list[Alerts]:
    """Spread the lines over as many cards as they need.

    A line that was left off its card would notify nobody, and is never said again.
    """

    def page(number: int, facts: Sequence[Fact]) -> Alerts:
        title = TITLE if number == 0 else f"{TITLE}, continued"
        return Alerts(key=f"page {number}", title=title, sections=section("Needs you", facts, lambda f: f))

    pages: list[list[Fact]] = [[]]
    for line in lines:
        if pages[-1] and (len(pages[-1]) == MOST or page(0, [*pages[-1], line]).document()):
            pages.append([])
        pages[-1].append(line)
    return [page(number, facts) for number, facts in enumerate(pages)]


def _unattended(check: AlertCheck, ctx: Context) -> Iterator[Trouble]:
    for entry in ctx.use(Activity).decided(check.span.earlier(P0_HOURS * HOUR), Requirement, own=True):
        urgent = entry.state == "approved" and entry.current and level_of(entry) == "P0"
        if urgent and entry.weight == "key" and not _taken_up(entry, ctx):
            lack = f" is P0, and has no ticket or owner after {P0_HOURS} hours"
            yield entry.origin, (ctx.use(Activity).cite(entry), lack)


def _taken_up(requirement: Entry[Requirement], ctx: Context) -> bool:
    """Return whether a requirement has a filed ticket or an owner. Whoever ships it is its owner."""
    built = filter(None, map(ctx.use(Memory).entry, requirement.sources(BUILT_ON)))
    return any(
        isinstance(one.record, Task) or (isinstance(one.record, Ticket) and one.placed) for one in built
    )


def _conflicts(check: AlertCheck, ctx: Context) -> Iterator[Trouble]:
    for waiting in ctx.use(Activity).opened(check.span.earlier(CONFLICT_HOURS * HOUR)):
        if waiting.conflicts:
            which = ", ".join(waiting.conflicts)
            words = f"the conflict on {which} has waited over {CONFLICT_HOURS} hours on "
            yield waiting.origin, (words, *facts.people(waiting.on, ctx))


def _left_waiting(check: AlertCheck, ctx: Context) -> Iterator[Trouble]:
    for waiting in ctx.use(Activity).opened(check.span.earlier(GATE_HOURS * HOUR)):
        if count := len(waiting.cards) - len(waiting.conflicts):
            words = f"{counted(count, 'card has', 'cards have')} waited over {GATE_HOURS // 24} days on "
            yield waiting.origin, (words, *facts.people(waiting.on, ctx))


def _overdue(check: AlertCheck, ctx: Context) -> Iterator[Trouble]:
    for entry in reversed(
        ctx.use(Activity).open(Action, ACTIONS, due=(dt.date.min, check.today), own=True).first
    ):
        if (due := entry.record.due) and entry.approval:
            morning = dt.datetime.combine(due + dt.timedelta(1), MORNING, ZoneInfo(check.zone))
            if max(morning.timestamp(), entry.approval.at) in check.span:
                owner = entry.record.owner or "nobody named"
                yield entry.origin, (Cite(id=entry.id, label=entry.id), " (", owner, f") was due {day(due)}")


alerts = Alerter()
