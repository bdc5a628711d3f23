"""An open decision in Slack: its card with how it stands, and a message of its own for each outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agents.experiments.records import OpenDecision, Opening, Progress
from agents.knowledge.publisher import Publication
from agents.requirements.minutes import Decision
from bot.engine.run import Run
from bot.engine.sheets import Sheet, Sheets
from bot.slack import blocks as b
from bot.slack import waiting
from bot.slack.blocks import Block, Message
from bot.slack.cards import card, line
from bot.slack.parts import APART, STATUS, Part, pages_of
from bot.slack.stops import stops
from bot.store.links import was_approved


def thread(run: Run, cards: Sequence[Sheet]) -> dict[str, Part] | None:
    """None unless the run holds an open decision."""
    if not (isinstance(run.read(run.subject), Opening) and (head := decision(run))):
        return None
    outcomes = {APART + name: Part(message) for name, message in _outcomes(run)}
    return {STATUS: Part(head), **outcomes, **dict([*pages_of(run, Publication, cards), *stops(run)])}


def decision(run: Run) -> Message | None:
    sheets = Sheets(run).all()
    own = next((sheet for sheet in sheets if isinstance(sheet.record, OpenDecision)), None)
    if own is None:
        return None
    # A tie quotes the latest revision, and the decision was not closed by words that nobody approved.
    unapproved = {sheet.row.name for sheet in sheets if sheet.row.state != "approved"}
    ties = (replace(tie, text=None) if tie.other in unapproved else tie for tie in own.ties)
    own = replace(own, ties=tuple(ties))
    progress = (_progress(sheet.record) for sheet in sheets if isinstance(sheet.record, Progress))
    return Message(f"{own.row.name}: {own.card.text}", [*card(run, own), *progress, *waiting.notes(run)])


def _outcomes(run: Run) -> Iterator[tuple[str, Message]]:
    for sheet in Sheets(run).all():
        if isinstance(sheet.record, Decision):
            lead = _lead(run, sheet)
            yield (
                sheet.row.name,
                Message(f"{lead} {sheet.card.text}", [_heading(run, sheet, lead), *card(run, sheet)]),
            )


def _progress(progress: Progress) -> Block:
    face = progress.card()
    parts = [b.paragraph(b.words(f"{face.title}: ", "bold"), b.words(face.text))]
    for one in face.sections:
        more = [(f"and {one.more} more",)] if one.more else []
        parts += [b.paragraph(b.words(one.title, "bold")), b.bullets([*map(line, (*one.facts, *more))])]
    return b.rich(*parts)


def _lead(run: Run, sheet: Sheet) -> str:
    if was_approved(sheet.row) and sheet.row.state != "approved":
        return "✅ Decided. An edit waits for approval."
    if sheet.row.state == "open":
        changed = "⏸️ No longer ready: the criteria or the figures have changed."
        return changed if run.stale(sheet.row) else "👉 Ready to decide."
    return "✅ Decided." if sheet.row.state == "approved" else "🚫 Not this one. The decision is still open."


def _heading(run: Run, sheet: Sheet, lead: str) -> Block:
    waits = sheet.row in run.waits_at and not was_approved(sheet.row)
    ask = [
        b.words(" "),
        b.user(run.row.started_by),
        b.words(", approve this outcome, or reword it with Edit."),
    ]
    return b.rich(b.paragraph(b.words(lead, "bold"), *(ask if waits else ())))
