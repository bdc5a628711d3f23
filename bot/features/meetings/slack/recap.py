"""The recap: a meeting's first message, with its summary and a line for each key item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from agents.base import Checker
from agents.records.item import Item
from agents.records.meeting import PARTIAL
from agents.records.minutes import DISOWNED, Action, Minutes
from agents.records.transcript import FROM_NOTES
from agents.text import clipped, counted, day
from bot.engine.card_views import CardView
from bot.engine.run import STOPPED, WORKING
from bot.features.meetings import assumed_date
from bot.features.meetings.recaps import meeting_of
from bot.features.meetings.slack import details, lines, speakers
from bot.features.meetings.slack.pickers import date_question
from bot.features.meetings.slack.review import Review
from bot.features.meetings.slack.short_cards import is_settled
from bot.queries.unmentioned import listed_offline, unmentioned_actions
from bot.slack import blocks as b
from bot.slack import listings, status
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import by, skipped_by
from bot.slack.layouts import Layout, approve_all_button
from bot.store.links import was_approved

MORE, SMALLER = "more", "smaller"
"""The names of the listings of the key items that have no line, and of the minor ones."""
MAX_LINES = 10
MAX_SIZE = 13_000
"""The most characters that Slack allows in a message's blocks. Long lines reach it before `MAX_LINES`."""
ACTIONS_NAMED = 3
APPROVERS_SHOWN = 5
PARTICIPANTS_NAMED = 8


class Recap:
    def __init__(self, layout: Layout, cards: Sequence[CardView], review: Review) -> None:
        """`cards` are the summary, the items and the closures. Those that `review` holds get no line."""
        self._layout, self._run = layout, layout.run
        self._need_a_look = [view for view in review.needs_a_look if not is_settled(layout, view)]
        items = lines.in_order(view for view in cards if not isinstance(view.record, Minutes))
        # What a person has weighed is in both lists, so that neither shifts when they change their mind.
        self.smaller = [view for view in items if view.row.weight == "minor" or view.row.weighed_by]
        key = (view for view in items if view.row.weight == "key" or view.row.weighed_by)
        self._key = [view for view in key if view.row.name not in review.holds]
        summaries = [view for view in cards if isinstance(view.record, Minutes)]
        self._minutes_approved = any(view.row.state == "approved" for view in summaries)
        self._summary = [view for view in summaries if view.row.name not in review.holds]
        self._drawn: dict[str, list[Block]] = {}

    def message(self) -> Message:
        run, title = self._run, meeting_of(self._run).title
        blocks = self._blocks(self._lines) if self.has_results else self._blocks_before_results()
        return Message(f"Recap: {title}", blocks, broadcast=bool(run.row.thread))

    @property
    def more(self) -> list[CardView]:
        """The key items for which there is no room."""
        return self._left_over(self._lines)

    @property
    def rejectable(self) -> list[CardView]:
        """The summary and the lines that nobody has decided on, in the order in which they are shown."""
        return _rejectable([*self._summary, *lines.in_order(self._lines)])

    @cached_property
    def has_results(self) -> bool:
        """False until the first drafts have been checked. A Redo leaves the lines where they are."""
        run = self._run
        checked = any(view.row.gate and isinstance(view.record, Item) for view in self._layout.cards)
        return run.row.state != "waiting" and (checked or not run.working(run.first_leg.id))

    @cached_property
    def _lines(self) -> list[CardView]:
        """As many key items as fit. The sections take turns, so that decisions can't hide the actions."""
        sections = lines.sections(self._key).values()
        shown = [view for turn in zip_longest(*sections) for view in turn if view][:MAX_LINES]
        while shown and b.size(self._blocks(shown)) > MAX_SIZE:
            shown.pop()
        return shown

    def _left_over(self, shown: Sequence[CardView]) -> list[CardView]:
        names = {view.row.name for view in shown}
        return [view for view in self._key if view.row.name not in names]

    def _blocks_before_results(self) -> list[Block]:
        start = [details.button(self._run)] * (self._run.row.state == "waiting")
        return [*self._head(), *self._progress(), *b.actions(*self._run_buttons(), *start)]

    def _blocks(self, shown: Sequence[CardView]) -> list[Block]:
        in_review = any(map(_undecided, shown))
        # A skipped line keeps its place for as long as someone may be about to press the next.
        visible = [view for view in shown if in_review or not skipped_by(view)]
        blocks = [*self._head(), *(block for view in self._summary for block in self._line(view))]
        blocks += lines.under_headings(visible, self._line)
        blocks += [*self._disowned(), *self._earlier_actions()]
        waiting = filter(_undecided, (*self._key, *self._need_a_look))
        if any(assumed_date.WARNING in view.warnings for view in waiting):
            blocks += date_question(self._run)
        more = self._left_over(shown)
        counts = " · ".join(self._counts(more))
        if notes := self._approvers(shown) + [b.plain(counts)] * bool(counts):
            blocks.append(b.context(*notes))
        buttons = b.actions(*self._main_buttons(shown), *self._other_buttons(more))
        return [*blocks, *buttons, *self._progress()]

    def _line(self, view: CardView) -> list[Block]:
        if view.row.name not in self._drawn:
            self._drawn[view.row.name] = lines.on_recap(self._layout, view)
        return self._drawn[view.row.name]

    def _head(self) -> list[Block]:
        """Draw the title, and under it whatever has stopped the run."""
        run, meeting = self._run, meeting_of(self._run)
        if run.row.state == "forgotten":
            return [b.section(b.plain(self._layout.headline()))]
        length = f" · {meeting.minutes_long} min" if meeting.minutes_long else ""
        # The other kinds yield no requirements, so a misread kind must be seen.
        kind = f" · {meeting.type} meeting" * (meeting.type != "team")
        about = f" · {day(meeting.date)}{length}{kind}" + f" · {FROM_NOTES}" * meeting.from_notes
        title = b.paragraph(b.words(meeting.title, "bold"), b.words(about))
        stopped = run.row.state != "active" or any(step.state in STOPPED for step in run.steps())
        people = [clipped(name, 40) for name in meeting.participants]
        joined = _first_few(meeting.where, people, len(people), PARTICIPANTS_NAMED)
        missing = [b.context(b.plain(f"⚠️ {PARTIAL}"))] * meeting.partial
        headline = [b.section(b.plain(self._layout.headline()))] if stopped else []
        return [b.rich(title), *joined, *missing, *headline]

    def _progress(self) -> list[Block]:
        run = self._run
        if outages := status.outage_notes(run):
            return outages
        if not run.working(run.first_leg.id):
            return []
        working = (step for step in run.steps(run.first_leg) if step.state in WORKING)
        checking = all(isinstance(run.agent(step), Checker) for step in working)
        read = "notes" if meeting_of(run).from_notes else "transcript"
        return [b.context(b.plain("⏳ Checking the drafts." if checking else f"⏳ Reading the {read}."))]

    def _disowned(self) -> list[Block]:
        """Name the minor actions that their owners have turned down. A key one is under Needs a look."""
        minor = (view for view in self.smaller if view.row.weight == "minor" and view.row.state == "open")
        named = [f"{one.row.name} {clipped(one.card.text, 50)}" for one in minor if DISOWNED in one.warnings]
        return _first_few("“Not mine”, and nobody has taken it", named, len(named))

    def _earlier_actions(self) -> list[Block]:
        earlier = unmentioned_actions(self._run)
        named = [
            f"{'✅ ' * one.done}{one.id} {clipped(one.text, 50)}{f' ({one.owner})' if one.owner else ''}"
            for one in earlier.first
        ]
        known = (
            " (offline, so I can't tell if they came up)"
            if listed_offline(self._run)
            else ", and not mentioned"
        )
        return _first_few(f"Open from before{known}", named, earlier.total)

    def _approvers(self, shown: Sequence[CardView]) -> list[Block]:
        reviews = (view.review for view in (*self._summary, *shown))
        people = dict.fromkeys(one.by for one in reviews if one and one.verdict == "approved")
        return [by("✅ Approved", person) for person in people][:APPROVERS_SHOWN]

    def _counts(self, more: Sequence[CardView]) -> Iterator[str]:
        """Count what is not shown. A reader in the channel sees nothing else of the thread."""
        run = self._run
        if key := [view for view in more if view.row.weight == "key"]:
            waiting = sum(view.row.state == "open" for view in key)
            yield counted(len(key), "more key point") + f" ({waiting} to review)" * (waiting < len(key))
        if smaller := [view for view in self.smaller if view.row.weight == "minor"]:
            actions = sum(isinstance(view.record, Action) for view in smaller)
            yield counted(len(smaller), "smaller point") + f" ({counted(actions, 'action')})" * bool(actions)
        counted_already = {view.row.name for view in (*self._key, *self._need_a_look)}
        kinds = Counter(type(run.read(row)) for row in run.waits_at if row.name not in counted_already)
        below = [counted(count, kind.plural.lower().removesuffix("s")) for kind, count in kinds.items()]
        if self._need_a_look:
            below.append(counted(len(self._need_a_look), "needs a look", "need a look"))
        if below:
            yield f"👉 In the thread: {', '.join(below)}"
        if not (self._layout.cards or run.unfinished or run.row.state == "forgotten"):
            yield "Nothing to review came of this."

    def _main_buttons(self, shown: Sequence[CardView]) -> Iterator[Block]:
        run, cards = self._run, [*self._summary, *shown]
        count = sum(_undecided(view) and not view.warnings for view in shown)
        label = {0: "Approve the summary", 1: "Approve this"}.get(count, f"Approve these {count}")
        yield from approve_all_button(run, cards, label, "primary")
        if _rejectable(cards):
            yield b.button("Reject", "wrong", run.row.id)
        if run.row.state != "forgotten":
            yield details.button(run)

    def _other_buttons(self, more: Sequence[CardView]) -> Iterator[Block]:
        run = self._run
        yield from self._run_buttons()
        if any(view.row.weight == "key" for view in more):
            yield listings.button("More key points", run, MORE)
        if any(view.row.weight == "minor" for view in self.smaller):
            yield listings.button("Smaller points", run, SMALLER)
        yield from speakers.button_if_needed(run)
        if run.row.state != "forgotten" and self._minutes_approved:
            yield details.share_button(run)

    def _run_buttons(self) -> list[Block]:
        run = self._run
        if run.row.state in ("waiting", "cancelled"):
            return [self._layout.start_button()]
        return [status.cancel_button(run)] * run.working(run.first_leg.id)


def _first_few(lead: str, named: Sequence[str], total: int, most: int = ACTIONS_NAMED) -> list[Block]:
    shown = named[:most]
    more = [f"{total - len(shown)} more"] if total > len(shown) else []
    return [b.context(b.plain(f"{lead}: {' · '.join((*shown, *more))}"))] if shown else []


def _undecided(view: CardView) -> bool:
    return view.row.state == "open" and not skipped_by(view)


def _rejectable(cards: Sequence[CardView]) -> list[CardView]:
    """Leave out what has been approved before, as withdrawing that asks for a confirmation of its own."""
    return [view for view in cards if _undecided(view) and not was_approved(view.row)]
