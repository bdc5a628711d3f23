"""The one renderer of cards, for every kind of record."""

from agents.records import Person
from agents.requirements.requirement_extractor import Requirement
from agents.transcript import Evidence
from bot.engine.amend import editable
from bot.engine.run import Check, Run
from bot.engine.sheets import Sheet
from bot.routing import Approved, agents_in, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.text import clock

QUOTES = 3
SHIP_BUTTONS = 3
REJECTING = {
    None: "withdraws it",
    "stop": "stops all that rests on it",
    "repeat": "runs its step again",
    "drop fix": "drops its fix",
}


def card(run: Run, sheet: Sheet) -> list[Block]:
    return [body(run, sheet), *b.actions(*_buttons(run, sheet)), _footnote(run, sheet)]


def body(run: Run, sheet: Sheet) -> Block:
    """What the record says, why to believe it, and why not to."""
    face, row = sheet.card, sheet.row
    title = row.name
    if isinstance(sheet.record, Check) and row.step_id:
        title = run.title(run.attempts[row.step_id])
    heading = [b.words(title, "bold"), b.words("".join(f"  ·  {label}" for label in face.labels))]
    parts = [b.paragraph(*heading, b.words(f"\n{face.text}"))]
    if face.points:
        parts.append(b.bullets([b.paragraph(b.words(point)) for point in face.points if point]))
    parts += [b.paragraph(b.words(f"{label}: ", "bold"), _fact(value)) for label, value in face.facts]
    if face.code.strip():
        parts.append(b.code(b.clip(face.code, 2500)))
    parts += [_quote(evidence) for evidence in sheet.record.evidence[:QUOTES]]
    parts += [b.paragraph(b.words(f"⚠️ {warning}", "italic")) for warning in sheet.warnings]
    return b.rich(*parts)


def attribution(speaker: str | None, start: float | None, line: int) -> str:
    return f"{b.clip(speaker or 'Unknown speaker', 60)}, {f'line {line}' if start is None else clock(start)}"


def _fact(value: str | Person) -> Block:
    if isinstance(value, Person):
        return b.user(value.user) if value.user else b.words(value.name)
    return b.words(value)


def _quote(evidence: Evidence) -> Block:
    source = attribution(evidence.speaker, evidence.start, evidence.line)
    return b.quote(b.words(f"“{b.clip(evidence.quote, 400)}”"), b.words(f" — {source}", "italic"))


def _buttons(run: Run, sheet: Sheet) -> list[Block]:
    row, buttons = sheet.row, []
    seen = (row.run_id, row.name, sheet.shown)
    remembered = run.row.state != "forgotten"
    edit = [b.button("Edit", "edit", *seen)] if remembered and editable(type(sheet.record)) else []
    if row.state == "open":
        # Colour marks what waits for a person. A flag holds nothing up.
        approve = b.button(
            sheet.record.approve_label, "approve", *seen, style="primary" if row.gate else None
        )
        buttons = [approve, *edit, b.button("Reject", "reject", *seen, style="danger" if row.gate else None)]
    elif row.state == "approved":
        warning = f"{row.name} will count as rejected, and whatever was built on it will be stale."
        if not remembered:
            warning = f"{row.name} will be erased for good, as its meeting has been forgotten."
        buttons = [*edit, b.button("Withdraw", "reject", *seen, confirm=warning)]
        if isinstance(sheet.record, Requirement) and run.project.repositories:
            cost = f"Planning {row.name} costs money. No code is written until the plan is approved."
            for name in list(run.project.repositories)[:SHIP_BUTTONS]:
                label = b.clip(f"Ship to {name}", 30) if len(run.project.repositories) > 1 else "Ship"
                buttons.append(b.button(label, f"ship {name}", row.run_id, name, row.name, confirm=cost))
    elif sheet.review and remembered:
        reason = [] if sheet.review.reason else [b.button("Add a reason", "explain", *seen)]
        buttons = [*reason, b.button("Reopen", "reopen", *seen)]
    if remembered and sheet.record.evidence:
        buttons.append(b.button("Show context", "context", row.run_id, row.name))
    if sheet.record.document():
        buttons.append(b.button("Read it all", "document", row.run_id, row.name))
    if isinstance(sheet.record, Check):
        buttons.append(b.button("Redo", "redo", row.run_id, row.step_id))
    return buttons


def _footnote(run: Run, sheet: Sheet) -> Block:
    row, review = sheet.row, sheet.review
    texts = [b.ours(f"{'Edited' if row.step_id else 'Added'} by <@{row.author}>.")] if row.author else []
    if review:
        outcome = "✅ *Approved*" if row.state == "approved" else "🚫 *Rejected*"
        reason = [b.plain(f"Reason: {review.reason}")] if review.reason else []
        return b.context(b.ours(f"{outcome} by <@{review.by}>."), *reason, *texts)
    if row.reviews and row.reviews[-1].verdict == "approved":
        texts.append(b.ours(f"It has changed since <@{row.reviews[-1].by}> approved it."))
    if row.state == "checking":
        return b.context(b.plain("⏳ Being checked again."), *texts)
    return b.context(b.plain(_consequences(run, sheet)), *texts)


def _consequences(run: Run, sheet: Sheet) -> str:
    kind, gate = type(sheet.record), sheet.row.gate
    if kind is Check:
        return "Approve countersigns this check. Reject takes its notes off the undecided cards."
    effects = []
    if not run.manual:
        if gate and kind in run.routing.writes:
            effects.append(run.routing.writes[kind].action)
        if following := agents_in(run.routing.route(name_of(Approved(kind)))):
            effects.append(f"starts {', '.join(agent.title for agent in following)}")
    if not (effects and run.long):
        effects.insert(0, "puts it on the project's record" if gate else "countersigns it")
    reject = "drops it" if gate else REJECTING[kind.on_reject]
    if kind in run.routing.writes and not gate:
        reject = "withdraws it here, and undoes nothing outside"
    elif kind.on_reject == "drop fix" and not sheet.record.blocks:
        reject = REJECTING[None]
    return f"{kind.approve_label} {' and '.join(effects)}. Reject {reject}."
