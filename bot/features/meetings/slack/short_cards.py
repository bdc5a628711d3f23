"""Draws a meeting's cards as briefly as they can be judged, and as a line once they are decided."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from urllib.parse import quote

from agents.records import Person
from agents.records.minutes import Minutes
from agents.records.requirement import Priority
from agents.records.ticket import Ticket
from agents.records.transcript import FROM_NOTES, masked_quotes
from bot.engine.card_views import CardView
from bot.slack import blocks as b
from bot.slack import cards, listings
from bot.slack.blocks import Block
from bot.slack.card_controls import skipped_by
from bot.slack.layouts import Layout

QUOTE_LENGTH = 140
LINE_LENGTH = 100
"""The most that is left of a statement which is rejected, skipped or folded."""
WARNING_LENGTH = 160
"""The most that is left of a folded card's warnings."""
NOTES_IN_A_ROW = 10
"""The most elements that Slack allows in a context block."""
IN_MENU = ("edit", "apart")
"""The buttons that go in the menu although they come before Reject."""


def is_settled(layout: Layout, view: CardView) -> bool:
    """Return whether nobody has to read the card any more: it is decided, skipped or stale."""
    return bool(view.review or skipped_by(view) or layout.run.stale(view.row))


def draw(layout: Layout, view: CardView, said: Collection[str], source: CardView | None) -> list[Block]:
    """Draw a card, less the warnings that are `said` for all. A ticket may stand under its `source`."""
    if is_settled(layout, view):
        return _line(layout, view)
    controls = layout.controls(view)
    buttons = {one["action_id"]: one for one in controls.buttons()}
    leading = takewhile(lambda id: id != "reject", buttons)
    verdicts = [id for id in (*leading, "reject") if id in buttons and id not in IN_MENU]
    row = b.actions(*(buttons[id] for id in verdicts), *filter(None, [controls.menu(leave_out=verdicts)]))
    warnings, body = cards.warnings(view, said), list(_body(view, source))
    # Above a ticket, its warning would seem to be about the requirement.
    parts = [*body, *warnings] if source else [*warnings, *body]
    return [b.rich(*parts), *row, *controls.footnote()]


def folded(layout: Layout, view: CardView) -> list[Block]:
    """Draw a card that its message has no room for. It is decided where it can be read whole."""
    line = b.section(
        b.plain(_in_short(view, LINE_LENGTH)), listings.button("Open", layout.run, view.row.name)
    )
    if is_settled(layout, view):
        return [line, *_small_print(layout.controls(view).remarks()[:1])]
    # Warnings make a card long, so those that most need a look are the first to be folded.
    warned = [b.plain(b.clip(f"⚠️ {' '.join(view.warnings)}", WARNING_LENGTH))] if view.warnings else []
    return [line, b.context(*warned, b.plain("No room for it here. Open it to decide."))]


def _in_short(view: CardView, length: int) -> str:
    return "  ·  ".join((_name(view), b.clip(view.card.text, length), *[FROM_NOTES] * view.from_notes))


def _small_print(notes: list[Block]) -> list[Block]:
    return [
        b.context(*notes[start : start + NOTES_IN_A_ROW]) for start in range(0, len(notes), NOTES_IN_A_ROW)
    ]


def _name(view: CardView) -> str:
    return f"🎫 {view.row.name}" if isinstance(view.record, Ticket) else view.row.name


def labels(view: CardView) -> list[str]:
    """Return the record's own labels and its priority. That a check agreed is no news."""
    ranked = (note for note in view.notes.values() if isinstance(note, Priority))
    own = [label for source in (view.record, *ranked) for label in source.card().labels]
    return own + [FROM_NOTES] * view.from_notes


def _body(view: CardView, source: CardView | None) -> Iterator[Block]:
    card, record = view.record.card(), view.record
    yield cards.statement(_name(view), labels(view), card.text)
    yield from cards.points(card.points)
    # A ticket need not repeat the statement that it stands under.
    yield from cards.facts([fact for fact in card.facts if not (source and fact[1] == source.card.text)])
    for note in view.notes.values():
        if note.warnings or not isinstance(note, Priority):
            yield from cards.facts(note.card().facts)
    for best in () if source else masked_quotes(record.evidence)[:1]:
        if best.quote == card.text:
            yield b.paragraph(b.words(f"— {cards.attribution(best)}", "italic"))
        else:
            yield cards.quote(best, QUOTE_LENGTH)
    for section in view.card.sections:
        yield from cards.titled_list(section)
    yield from cards.relations(view)


def _line(layout: Layout, view: CardView) -> list[Block]:
    controls, kept = layout.controls(view), view.row.state == "approved"
    text = _in_short(view, 2500 if kept else LINE_LENGTH)
    notes = [*_place(layout, view), *(_still_true(view) if kept else ()), *controls.remarks()]
    # A line does not show enough to be approved.
    menu = controls.menu(leave_out=("approve", "apart"))
    if layout.run.stale(view.row):
        notes.insert(0, b.plain(f"⚠️ {view.warnings[0]}"))
    return [b.section(b.plain(text), menu), *_small_print(notes)]


def _place(layout: Layout, view: CardView) -> Iterator[Block]:
    if place := layout.run.places.get(view.row.name):
        key = b.escape(b.clip(place.key, 300))
        link = place.url and b.escape(quote(place.url, ":/?&=%#"))
        yield b.ours(f"📍 <{link}|{key}>") if link else b.plain(f"📍 {b.clip(place.key, 300)}")
        if place.status:
            yield b.plain(place.status)


def _still_true(view: CardView) -> Iterator[Block]:
    """Yield what an approved item's line keeps: its labels, owner and date, and what it bears on."""
    if not isinstance(view.record, Ticket) and (kept := [one for one in labels(view) if one != FROM_NOTES]):
        yield b.plain(" · ".join(kept))
    for label, value in () if isinstance(view.record, Ticket | Minutes) else view.record.card().facts:
        if isinstance(value, Person) and value.user:
            yield b.ours(f"{label}: <@{value.user}>")
        else:
            yield b.plain(b.clip(f"{label}: {value.name if isinstance(value, Person) else value}", 300))
    if view.relations:
        yield b.plain(b.clip(", ".join(f"{one.label} {one.other}" for one in view.relations), 300))
