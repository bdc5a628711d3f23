"""Draws one action for its owner, the same way in their direct message and on their Home."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from agents.records.minutes import Action
from agents.records.ticket import Ticket
from agents.records.transcript import FROM_NOTES, masked_quotes
from agents.text import day
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.actions.done import closure_of, pressed_by
from bot.features.actions.ownership import action_in, who_has
from bot.features.actions.slack.cards import done_button
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardControls, is_private
from bot.slack.cards import attribution
from bot.slack.home.section import linked

MAX_QUOTE, MAX_ENDED = 300, 150


@dataclass(frozen=True)
class Owner:
    """The person for whom an action is drawn."""

    user: str
    may_approve: bool
    in_channel: bool = True
    """Someone who is not sees only an approved statement, and can only close it."""


def has_ended(run: Run, card_view: CardView) -> bool:
    row = card_view.row
    return row.state == "rejected" or bool(closure_of(run, row.name) or run.graph.replacement(row.name))


def needs_accepting(run: Run, card_view: CardView, owner: Owner) -> bool:
    """Return whether Accept has anything to do: to record their word, or to approve."""
    row = card_view.row
    if has_ended(run, card_view) or not _can_respond(run, card_view, owner):
        return False
    return who_has(run, row, "accepted") != owner.user or (owner.may_approve and row.state == "open")


def draw(
    run: Run, card_view: CardView, owner: Owner, link: str | None = None, today: dt.date | None = None
) -> list[Block]:
    """Draw the action with its controls, in two blocks at most. With `today`, it says if it is overdue."""
    row, action = card_view.row, action_in(run, card_view.row)
    if has_ended(run, card_view):
        return _ended(run, card_view, owner, link)
    label = b.words(f"  ·  {FROM_NOTES}" * card_view.from_notes, "italic")
    statement = b.words(f"  {action.text}", "bold")
    parts = [b.paragraph(linked(row.name, link), statement, _due(action, today), label)]
    if not _can_respond(run, card_view, owner):
        return [b.rich(*parts), *b.actions(*[done_button(row)] * (row.state == "approved"))]
    for evidence in masked_quotes(action.evidence)[:1]:
        source = b.words(f" — {attribution(evidence)}", "italic")
        parts.append(b.quote(b.words(f"“{b.clip(evidence.quote, MAX_QUOTE)}”"), source))
    parts += [b.paragraph(*remark) for remark in _remarks(run, card_view, owner)]
    # A picker has no value of its own, so its block's id says which action it is for.
    seen = f"{row.run_id} {row.name} {card_view.shown}"
    (controls,) = b.actions(*_controls(run, card_view, owner, seen))
    return [b.rich(*parts), controls | {"block_id": seen}]


def _can_respond(run: Run, card_view: CardView, owner: Owner) -> bool:
    return owner.in_channel and run.row.state != "forgotten" and card_view.row.state != "checking"


def _ended(run: Run, card_view: CardView, owner: Owner, link: str | None) -> list[Block]:
    row, closure = card_view.row, closure_of(run, card_view.row.name)
    if row.state == "rejected":
        mark, how = "🚫", "marked wrong"
    elif closure:
        mark, how = "✅", "done"
    else:
        mark, how = "↪️", f"{run.graph.successor(row.name)} stands in its place"
    text = b.words(f"  {b.clip(card_view.card.text, MAX_ENDED)}")
    line = b.rich(
        b.paragraph(b.words(f"{mark} "), linked(row.name, link), text, b.words(f"  ·  {how}", "italic"))
    )
    if closure and how == "done" and pressed_by(closure) == owner.user:
        return [line, *b.actions(b.button("Undo", "undo", row.run_id, closure.name, row.name))]
    return [line]


def _due(action: Action, today: dt.date | None) -> Block:
    if action.due is None:
        return b.words(f"  ·  due “{b.clip(action.due_said, 100)}”" if action.due_said else "")
    if today is None or action.due > today:
        return b.words(f"  ·  due {day(action.due)}")
    return b.words("  ·  due today" if action.due == today else f"  ·  ⚠️ was due {day(action.due)}", "bold")


def _remarks(run: Run, card_view: CardView, owner: Owner) -> Iterator[list[Block]]:
    """Yield the lines under the quote: all that an approval would cover, and then how the action stands."""
    row = card_view.row
    for label, value in (fact for note in card_view.notes.values() for fact in note.card().facts):
        if isinstance(value, str):
            yield [b.words(f"{label}: {b.clip(value, MAX_QUOTE)}")]
    for relation in (one for one in card_view.relations if one.binding):
        text = f": {b.clip(relation.text, MAX_QUOTE)}" if relation.text else ""
        yield [b.words(f"{relation.label} {relation.other}{text}")]
    yield from ([b.words(f"⚠️ {warning}", "italic")] for warning in card_view.warnings)
    if giver := who_has(run, row, "declined"):
        yield [b.user(giver), b.words(" handed this on to you.")]
    if who_has(run, row, "accepted") == owner.user:
        waits = row.state == "open" and row.weight == "key"
        yield [b.words("👍 Accepted. It waits for approval." if waits else "👍 Accepted.", "italic")]
    for ticket in (one for one in run.records.values() if one.kind == Ticket.kind):
        if ticket.state in ("open", "approved") and run.graph.source(ticket.name) == row.name:
            place = run.places.get(ticket.name)
            where = (
                linked(place.key, place.url) if place else b.words("Its ticket is in the thread.", "italic")
            )
            yield [b.words("📍 "), where]


def _controls(run: Run, card_view: CardView, owner: Owner, seen: str) -> Iterator[Block]:
    if needs_accepting(run, card_view, owner):
        yield b.button("Accept", "accept", seen, style="primary")
    yield b.button("Not mine", "decline", seen)
    yield done_button(card_view.row)
    due = action_in(run, card_view.row).due
    picker = {"type": "datepicker", "action_id": "due", "placeholder": b.plain("Set a date")}
    yield picker | ({"initial_date": due.isoformat()} if due else {})
    if owner.may_approve and not is_private(run):
        offered = CardControls(run, card_view, ()).buttons()
        yield from (one | {"action_id": "ticket"} for one in offered if one["action_id"].startswith("ask "))
