"""Which messages a run's thread has, as a function of its rows.

A feature subclasses `Layout` or `OccasionLayout` for the runs that start from its kind of subject.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.base import Checker
from agents.records import Record
from agents.text import counted
from bot.engine.card_views import CardView, CardViews, existing_record
from bot.engine.core import Engine
from bot.engine.run import Check, Run
from bot.slack import blocks as b
from bot.slack import stale_notices, status, stops
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import CardControls, CardHook, skipped_by
from bot.slack.cards import body
from bot.slack.listings import Listing
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import APART, STATUS, Part, Parts, documents, heading, paginate
from bot.slack.shared_warnings import SharedWarnings
from bot.store.tables import LegRow, StepRow

ASIDE = "aside"
"""The name of the listing of drafts that are set aside, and the id of a button that opens it."""


class Layout:
    """The usual thread: a status message, pages of cards by kind, the checks, and then any notices."""

    card_hook = CardHook()
    """Applies to every card in the thread, after the hooks for the card's kind."""
    cards_on_home = True
    """Whether Home's review queue shows its cards, or only a line that leads to the thread."""

    def __init__(self, run: Run, layouts: "Layouts") -> None:
        self.run, self._layouts = run, layouts

    def messages(self) -> Parts:
        parts = {STATUS: Part(self.status())} | masked_notice(self.run)
        for kind in self.kinds():
            parts |= self.pages(kind)
        return parts | self.checks() | self.stops() | self.news() | self.stale_notices()

    def direct_messages(self) -> Parts:
        """Return the run's messages that go to one person each, and not to its thread."""
        return {name: part for draw in self._layouts.direct_messages for name, part in draw(self).items()}

    def headline(self) -> str:
        """Return one line that starts with what the reader must do. Home and lists of runs show it too."""
        return status.inactive_headline(self.run) or status.review_headline(self.run)

    def status(self) -> Message:
        return status.message(self.run, self.headline(), status.progress(self.run), self.run_buttons())

    def run_buttons(self) -> list[Block]:
        """Return the buttons that act on the run as a whole."""
        run = self.run
        if run.row.state != "active":
            return [self.start_button()]
        if run.working():
            return [status.cancel_button(run)]
        return [b.button("Redo a step", "redo", run.row.id)] if status.redoable(run) else []

    def start_button(self) -> Block:
        return status.start_button(self.run)

    @cached_property
    def card_views(self) -> list[CardView]:
        """Every record that can be reviewed, with the checks and the drafts that are set aside."""
        return CardViews(self.run).all()

    @cached_property
    def cards(self) -> list[CardView]:
        """The cards that go on pages, in the order in which they first opened."""
        shown = (view for view in self.card_views if view.row.place and view.row.state != "aside")
        cards = (view for view in shown if not (view.record.quiet or isinstance(view.record, Check)))
        return sorted(cards, key=lambda view: view.row.place or 0)

    def kinds(self) -> list[type[Record]]:
        """Return the kinds that have cards here, in the routing table's order."""
        shown = [type(view.record) for view in self.cards]
        return [kind for kind in dict.fromkeys((*self.run.routing.kinds.values(), *shown)) if kind in shown]

    def card(self, card_view: CardView, said: Collection[str] = ()) -> list[Block]:
        """Draw a whole card, less the warnings that its message has `said` for all."""
        controls = self.controls(card_view)
        return [body(self.run, card_view, said), *b.actions(*controls.buttons()), *controls.footnote()]

    def page(self, cards: Sequence[CardView]) -> list[Block]:
        """Draw whole cards with dividers between them, under the warnings that they share."""
        shared = SharedWarnings.of(cards)
        blocks = [block for view in cards for block in (*self.card(view, shared.said), b.DIVIDER)]
        return [*shared.blocks, *blocks[:-1]]

    def listing(self, name: str) -> Listing:
        """Return what `listings.button` opens by this name: the drafts that are set aside, or one card."""
        if name == ASIDE:
            aside = [view for view in self.card_views if view.row.state == "aside"]
            return Listing("Set aside", aside, self._set_aside)
        return Listing(name, [CardViews(self.run).of(existing_record(self.run, name))], self.page)

    def controls(self, card_view: CardView) -> CardControls:
        hooks = (hook for kind, hook in self._layouts.card_hooks if isinstance(card_view.record, kind))
        return CardControls(self.run, card_view, [*hooks, self.card_hook])

    def pages(self, kind: type[Record], extra_buttons: Sequence[Block] = (), wait: bool = False) -> Parts:
        """Draw the cards of one kind. With `wait`, a page is not posted until its route has finished."""
        run, parts = self.run, Parts()
        pages = self.paginate([view for view in self.cards if type(view.record) is kind])
        for number, page in enumerate(pages, 1):
            title = kind.plural if len(pages) == 1 else f"{kind.plural} ({number} of {len(pages)})"
            blocks = [*heading(run, title), *self.page(page)]
            buttons = self.approve_the_rest(page)
            if number == len(pages) and run.row.state == "active":
                buttons += [*extra_buttons, *self.redo_button(page)]
            if buttons and not kind.auto_updated:
                blocks += [b.DIVIDER, *b.actions(*buttons)]
            ready = not (wait and run.working(page[0].row.leg_id))
            parts |= {f"{kind.kind} {number}": Part(Message(title, blocks), ready)} | documents(page, ready)
        return parts

    def paginate(self, cards: Sequence[CardView]) -> list[list[CardView]]:
        return paginate(self.run, cards)

    def approve_the_rest(self, page: Sequence[CardView]) -> list[Block]:
        label = f"{page[0].record.approve_label} the rest ({{}} with no warning)"
        return approve_all_button(self.run, page, label) if len(page) > 1 else []

    def redo_button(self, page: Sequence[CardView]) -> list[Block]:
        return list(_redo_button(self.run, page))

    def checks(self) -> Parts:
        """Draw a message for each leg that has checkers: their results, and what they set aside."""
        run, parts = self.run, Parts()
        for leg in run.legs.values():
            if run.checkers(leg) and (blocks := self._checks_of(leg)):
                message = Message("Checks", [*heading(run, "Checks"), *blocks])
                parts[f"checks {leg.id}"] = Part(message, ready=not run.working(leg.id))
        return parts

    def stops(self) -> Parts:
        return stops.messages(self.run, self.stopped_step, self.answered_step)

    def stopped_step(self, step: StepRow) -> list[Block]:
        """Draw why a step has stopped, with the buttons that move it on."""
        return stops.draw(self.run, step, stops.buttons(step))

    def answered_step(self, step: StepRow) -> list[Block]:
        return stops.draw_answered(self.run, step)

    def news(self) -> Parts:
        """Announce what has happened outside, such as a merge."""
        rows = (row for row in self.run.records.values() if row.state == "given" and self.run.read(row).news)
        return {f"news {row.name}": Part(b.notice(self.run.read(row).card().text)) for row in rows}

    def stale_notices(self) -> Parts:
        parts = Parts()
        for stale in stale_notices.find(self.run):
            views = (CardViews(self.run).of(row) for row in stale.rows if row.name in self.run.places)
            special = [self.controls(view).stale_advice() for view in views]
            parts |= stale.notice(stale.advice([*filter(None, special)]))
        return parts

    def _checks_of(self, leg: LegRow) -> list[Block]:
        run, blocks = self.run, list[Block]()
        results = {view.row.step_id: view for view in self.card_views if isinstance(view.record, Check)}
        shared = SharedWarnings.of([results[step.id] for step in run.steps(leg) if step.id in results])
        blocks += shared.blocks
        for step in run.steps(leg):
            if step.id in results:
                blocks += self.card(results[step.id], shared.said)
            elif isinstance(run.agent(step), Checker) and step.state in ("failed", "skipped"):
                blocks += self.stopped_step(step)
        rows = (view.row for view in self.card_views)
        if aside := [row.name for row in rows if row.leg_id == leg.id and row.state == "aside"]:
            line = b.plain(b.clip(f"{counted(len(aside), 'draft')} set aside: {', '.join(aside)}", 300))
            blocks.append(b.section(line, b.button("Open", ASIDE, run.row.id)))
        if not blocks and run.working(leg.id):
            blocks.append(b.context(b.plain("⏳ The checks are waiting or running.")))
        return blocks

    def _set_aside(self, cards: Sequence[CardView]) -> list[Block]:
        blocks = []
        for view in cards:
            restore = b.button("Restore", "restore", self.run.row.id, view.row.name)
            blocks += [
                body(self.run, view),
                b.section(b.plain(f"Set aside: {view.set_aside}"), restore),
                b.DIVIDER,
            ]
        return blocks or [b.section(b.plain("Nothing is set aside now."))]


class OccasionLayout(Layout):
    """The thread of an `Occasion`: its cards alone, or why there are none, with no status message."""

    def messages(self) -> Parts:
        run, apart = self.run, Parts()
        parts = [*map(Part, self.results()), *self.stops().values(), *self.news().values()]
        if parts and isinstance(first := parts[0].message, Message):
            parts[0] = Part(Message(first.text, [*first.blocks, *status.outage_notes(run)]))
        elif run.working():
            parts.append(Part(b.notice("⏳ Working on it."), ready=False))
            if run.row.by_a_person and (outages := status.outages(run)):
                # A message of its own, so that the result is a new one and notifies whoever asked.
                apart[f"{APART}waiting"] = Part(b.notice(outages[0]))
        named = {f"page {number}" if number else STATUS: part for number, part in enumerate(parts)}
        return named | apart | masked_notice(run) if parts else {}

    def results(self) -> list[Message]:
        """Return the messages that show the cards. The first one heads the thread."""
        pages = paginate(self.run, self.cards)
        return [Message(page[0].card.title or page[0].card.text, self.page(page)) for page in pages]


@dataclass(frozen=True)
class Layouts:
    """The layouts and card hooks that the features declare. Each applies to a kind and its subclasses."""

    by_subject: Mapping[type[Record], Callable[[Run, "Layouts"], Layout]]
    card_hooks: Sequence[tuple[type[Record], CardHook]]
    direct_messages: Sequence[Callable[[Layout], Parts]] = ()
    notices: Sequence[Callable[[Engine, Run], Parts]] = ()

    def of(self, run: Run) -> Layout:
        kinds = type(run.read(run.subject)).__mro__
        usual = OccasionLayout if run.row.occasion else Layout
        return next((self.by_subject[kind] for kind in kinds if kind in self.by_subject), usual)(run, self)


def approve_all_button(
    run: Run, cards: Sequence[CardView], label: str, style: b.Style | None = None
) -> list[Block]:
    """Return the button that approves those of the cards that are open and have no warning, if any are.

    `{}` in the label stands for how many they are.
    """
    undecided = (view for view in cards if view.row.state == "open" and not skipped_by(view))
    clean = [view for view in undecided if not view.needs_own_click]
    seen = (f"{view.row.name} {view.shown}" for view in clean)
    return [b.button(label.format(len(clean)), "rest", run.row.id, *seen, style=style)] if clean else []


def _redo_button(run: Run, page: Sequence[CardView]) -> Iterator[Block]:
    first, steps = page[0], [run.attempts[view.row.step_id] for view in page if view.row.step_id]
    settled = first.record.key and first.row.gate and first.row.state == "approved"
    if first.record.on_reject and len({step.agent for step in steps}) > 1:
        yield b.button("Redo a step", "redo", run.row.id)
    elif steps and not (settled or run.dropped(steps[-1])):
        yield b.button(first.record.redo_label, "redo", run.row.id, steps[-1].id)
