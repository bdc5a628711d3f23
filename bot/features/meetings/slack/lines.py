"""Draws an item as one line with a ⋯ menu, on the recap or in a modal.

Only a section can have a menu, and its markup can't be escaped. So a line that could be read as markup is
plain text, and its owner is mentioned under it.
"""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Iterator

from agents.records import Record
from agents.records.minutes import Action, Closure, Decision, Minutes, Question
from agents.records.transcript import FROM_NOTES, masked_quotes
from agents.text import day
from agents.text.speech import substance
from bot.engine import edits
from bot.engine.card_views import CardView
from bot.engine.relations import CardRelation
from bot.features.meetings import assumed_date
from bot.features.meetings.slack.short_cards import labels
from bot.features.meetings.summary import withheld_notice
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import skipped_by
from bot.slack.cards import attribution
from bot.slack.layouts import Layout

HEADINGS: dict[type[Record], str] = {
    Decision: "Decided",
    Action: "To do",
    Question: "Still open",
    Closure: "Closed",
}
"""In their order. Any other kind of item follows, under its plural."""
MARKS = {"approved": "✅ ", "rejected": "🚫 Wrong: ", "checking": "⏳ "}
RELATED_TEXT, QUOTE = 80, 200
"""The most characters shown of another record, and of a quote."""


def sections(views: Iterable[CardView]) -> dict[str, list[CardView]]:
    """Group items by their headings."""
    grouped: dict[str, list[CardView]] = {heading: [] for heading in HEADINGS.values()}
    for view in views:
        grouped.setdefault(HEADINGS.get(type(view.record), view.record.plural), []).append(view)
    return {heading: section for heading, section in grouped.items() if section}


def in_order(views: Iterable[CardView]) -> list[CardView]:
    return [view for section in sections(views).values() for view in section]


def under_headings(views: Iterable[CardView], draw: Callable[[CardView], list[Block]]) -> Iterator[Block]:
    for heading, section in sections(views).items():
        yield b.rich(b.paragraph(b.words(heading, "bold")))
        for view in section:
            yield from draw(view)


def on_recap(layout: Layout, view: CardView) -> list[Block]:
    """Draw the line with what bears on it. The recap says once who approved, and asks for the date."""
    notes = [*_cautions(view, said=[assumed_date.WARNING]), *layout.controls(view).remarks(decision=False)]
    return [*_line(layout, view), *([b.context(*notes)] if notes else [])]


def in_modal(layout: Layout, view: CardView) -> list[Block]:
    """Draw the line with its best quote, and what has become of it."""
    about = [
        f"“{b.clip(best.quote, QUOTE)}” — {attribution(best)}"
        for best in masked_quotes(view.record.evidence)[:1]
    ]
    # A quote's attribution says that it is from notes.
    marks = [one for one in labels(view) if not (about and one == FROM_NOTES)]
    source = b.context(b.plain(" · ".join((*about, view.row.name, *marks))))
    notes = [*_cautions(view), *layout.controls(view).remarks()]
    if view.row.weighed_by and view.row.weight == "key":
        notes.append(b.plain("Made key."))
    return [*_line(layout, view), source, *([b.context(*notes)] if notes else [])]


def statement(view: CardView, held: dt.date) -> str:
    """Return what the item says, and for an action, whose it is and when it is due."""
    record = view.record
    if not isinstance(record, Action):
        return " ".join((view.card.text, *view.card.points)).strip() or "Nothing is left of the summary."
    return f"{record.owner.name if record.owner else 'No owner'}: {_task(view, record, held)}"


def _task(view: CardView, action: Action, held: dt.date) -> str:
    due = f"“{action.due_said}”" if substance(action.due_said or "") - substance(action.text) else ""
    if action.due:
        due = f"by {day(action.due).removesuffix(f' {held.year}')}"
    warned = " ⚠️" * (assumed_date.WARNING in view.warnings and not skipped_by(view))
    return f"{action.text.removesuffix('.')} · {due}{warned}" if due else action.text


def _line(layout: Layout, view: CardView) -> list[Block]:
    run, record = layout.run, view.record
    bullet = "" if isinstance(record, Minutes) else "• "
    mark = "⏭️ Skipped: " if skipped_by(view) else MARKS.get(view.row.state, bullet)
    wrong = "Drop the edit" if edits.is_pending(run, view.row) else "Wrong"
    menu = layout.controls(view).menu(labels={"approve": "Approve", "reject": wrong})
    if not (isinstance(record, Action) and record.owner and (user := record.owner.user)):
        return [b.section(b.plain(b.clip(mark + statement(view, run.row.held), b.TEXT)), menu)]
    task = _task(view, record, run.row.held)
    if mentioning := b.with_mention(mark, user, f": {task}"):
        return [b.section(mentioning, menu)]
    return [b.section(b.plain(b.clip(mark + task, b.TEXT)), menu), b.context(b.ours(f"Owner: <@{user}>"))]


def _cautions(view: CardView, said: Collection[str] = ()) -> Iterator[Block]:
    """Yield what an approval covers besides the statement: its bearing on other records, and its warnings."""
    # An action's own footnote says that it is done.
    done = "closes" if isinstance(view.record, Action) else None
    related = " · ".join(_related(one) for one in view.relations if one.link.relation != done)
    warnings = " ".join(f"⚠️ {one}" for one in view.warnings if not (view.review or one in said))
    return (b.plain(b.clip(text, b.TEXT)) for text in (related, warnings, withheld_notice(view)) if text)


def _related(relation: CardRelation) -> str:
    named = f"{relation.label} {relation.other}"
    acts = relation.effect or relation.instead
    return f"{named}: {b.clip(relation.text, RELATED_TEXT)}" if acts and relation.text else named
