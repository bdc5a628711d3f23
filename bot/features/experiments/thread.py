"""An open decision in Slack: its card with how it stands, and a message of its own for each outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agents.knowledge.publisher import Publication
from agents.records.experiments import OpenDecision, Opening, Progress
from agents.requirements.minutes import Decision
from bot.engine.card_views import CardView, CardViews
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack import waiting
from bot.slack.blocks import Block, Message
from bot.slack.cards import card, line
from bot.slack.parts import APART, STATUS, Part, pages_of
from bot.slack.stops import stops
from bot.store.links import was_approved


def thread(run: Run, cards: Sequence[CardView]) -> dict[str, Part] | None:
    """None unless the run holds an open decision."""
    if not (isinstance(run.read(run.subject), Opening) and (head := decision(run))):
        return None
    outcomes = {APART + name: Part(message) for name, message in _outcomes(run)}
    return {STATUS: Part(head), **outcomes, **dict([*pages_of(run, Publication, cards), *stops(run)])}


def decision(run: Run) -> Message | None:
    card_views = CardViews(run).all()
    own = next((card_view for card_view in card_views if isinstance(card_view.record, OpenDecision)), None)
    if own is None:
        return None
    # A tie quotes the latest revision, and the decision was not closed by words that nobody approved.
    unapproved = {card_view.row.name for card_view in card_views if card_view.row.state != "approved"}
    relations = (
        replace(relation, text=None) if relation.other in unapproved else relation
        for relation in own.relations
    )
    own = replace(own, relations=tuple(relations))
    progress = (
        _progress(card_view.record) for card_view in card_views if isinstance(card_view.record, Progress)
    )
    return Message(f"{own.row.name}: {own.card.text}", [*card(run, own), *progress, *waiting.notes(run)])


def _outcomes(run: Run) -> Iterator[tuple[str, Message]]:
    for card_view in CardViews(run).all():
        if isinstance(card_view.record, Decision):
            lead = _lead(run, card_view)
            yield (
                card_view.row.name,
                Message(
                    f"{lead} {card_view.card.text}", [_heading(run, card_view, lead), *card(run, card_view)]
                ),
            )


def _progress(progress: Progress) -> Block:
    face = progress.card()
    parts = [b.paragraph(b.words(f"{face.title}: ", "bold"), b.words(face.text))]
    for one in face.sections:
        more = [(f"and {one.more} more",)] if one.more else []
        parts += [b.paragraph(b.words(one.title, "bold")), b.bullets([*map(line, (*one.facts, *more))])]
    return b.rich(*parts)


def _lead(run: Run, card_view: CardView) -> str:
    if was_approved(card_view.row) and card_view.row.state != "approved":
        return "✅ Decided. An edit waits for approval."
    if card_view.row.state == "open":
        changed = "⏸️ No longer ready: the criteria or the figures have changed."
        return changed if run.stale(card_view.row) else "👉 Ready to decide."
    return (
        "✅ Decided." if card_view.row.state == "approved" else "🚫 Not this one. The decision is still open."
    )


def _heading(run: Run, card_view: CardView, lead: str) -> Block:
    waits = card_view.row in run.waits_at and not was_approved(card_view.row)
    ask = [
        b.words(" "),
        b.user(run.row.started_by),
        b.words(", approve this outcome, or reword it with Edit."),
    ]
    return b.rich(b.paragraph(b.words(lead, "bold"), *(ask if waits else ())))
