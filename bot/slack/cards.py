"""The one renderer of cards, for every kind of record."""

from collections.abc import Iterator
from dataclasses import replace

from agents.architecture.adr import Adr
from agents.bulletin import Bulletin
from agents.experiments.records import Attachment
from agents.meeting import Item
from agents.memory import named_outside_slack
from agents.project.ticket import Ticket
from agents.project.ticket_writer import ticket_writer
from agents.records import Cite, Fact, Person, Record, Section
from agents.requirements.requirement_extractor import Requirement
from agents.review.prompts.prompt_change import PromptChange
from agents.text import clock, day
from agents.transcript import Evidence, masked_quotes
from bot.engine import edits
from bot.engine.amend import editable
from bot.engine.knowledge.ties import Tie, after_withdrawal, made
from bot.engine.project.closing import closable
from bot.engine.run import Check, Run
from bot.engine.sheets import Sheet
from bot.engine.walk import leg_of
from bot.routing import Approved, agents_in, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.store import privacy
from bot.store.links import was_approved
from bot.store.tables import RecordRow, StepRow

QUOTES = 3
TIES = 3
SHIP_BUTTONS = 3
CONFIRMATION = 300
"""The most characters that Slack lets one have."""
REJECTING = {
    None: "withdraws it",
    "stop": "stops all that rests on it",
    "repeat": "runs its step again",
    "drop fix": "drops its fix",
}


def card(run: Run, sheet: Sheet) -> list[Block]:
    return [body(run, sheet), *b.actions(*buttons_of(run, sheet)), _footnote(run, sheet)]


def body(run: Run, sheet: Sheet) -> Block:
    """What the record says, why to believe it, and why not to."""
    face, row = sheet.card, sheet.row
    title = row.name
    if isinstance(sheet.record, Check) and row.step_id:
        title = run.title(run.attempts[row.step_id])
    labels = (row.name, *face.labels) if face.title else face.labels
    heading = [b.words(face.title or title, "bold"), b.words("".join(f"  ·  {label}" for label in labels))]
    if isinstance(sheet.record, Bulletin) and row.state == "rejected":
        return b.rich(b.paragraph(*heading))
    parts = [b.paragraph(*heading, b.words(face.text and f"\n{face.text}"))]
    parts += [part for section in face.sections for part in _section(section)]
    if face.points:
        parts.append(b.bullets([b.paragraph(b.words(point)) for point in face.points if point]))
    parts += [b.paragraph(b.words(f"{label}: ", "bold"), _fact(value)) for label, value in face.facts]
    if face.code.strip():
        parts.append(b.code(b.clip(face.code, 2500)))
    parts += [_quote(evidence) for evidence in masked_quotes(sheet.record.evidence)[:QUOTES]]
    parts += [part for tie in sheet.ties[:TIES] for part in _tie(tie)]
    if more := sheet.ties[TIES:]:
        parts.append(b.paragraph(b.words(b.clip(", ".join(f"{t.label} {t.other}" for t in more), 400))))
    if place := run.places.get(row.name):
        where = b.link(place.url, place.key) if place.url else b.words(b.clip(place.key, 300))
        parts.append(
            b.paragraph(b.words("📍 "), where, b.words(f"  ·  {place.status}" if place.status else ""))
        )
    parts += [b.paragraph(b.words(f"⚠️ {warning}", "italic")) for warning in sheet.warnings]
    return b.rich(*parts)


def attribution(speaker: str | None, start: float | None, line: int) -> str:
    return f"{b.clip(speaker or 'Unknown speaker', 60)}, {f'line {line}' if start is None else clock(start)}"


def line(fact: Fact) -> Block:
    return b.paragraph(*map(_fact, fact))


def _section(section: Section) -> list[Block]:
    more = [(f"and {section.more} more",)] if section.more else []
    items = [line(fact) for fact in (*section.facts, *more)]
    return [b.paragraph(b.words(section.title, "bold")), b.bullets(items)]


def _fact(value: str | Person | Cite) -> Block:
    if isinstance(value, Cite):
        return b.link(value.url, value.label) if value.url else b.words(value.label)
    if isinstance(value, Person):
        return b.user(value.user) if value.user else b.words(value.name)
    return b.words(value)


def _tie(tie: Tie) -> list[Block]:
    text = f": {b.clip(tie.text, 400)}" if tie.text else ""
    label = b.paragraph(b.words(f"{tie.label} {tie.other}", "bold"), b.words(f" ({day(tie.held)}){text}"))
    return [label, *map(_quote, tie.evidence)]


def _quote(evidence: Evidence) -> Block:
    source = attribution(evidence.speaker, evidence.start, evidence.line)
    return b.quote(b.words(f"“{b.clip(evidence.quote, 400)}”"), b.words(f" — {source}", "italic"))


def buttons_of(run: Run, sheet: Sheet) -> list[Block]:
    row, buttons = sheet.row, []
    seen = (row.run_id, row.name, sheet.shown)
    remembered, current = run.row.state != "forgotten", not run.web.replacement(row.name)
    has_form = editable(type(sheet.record)) and sheet.record.offers_edit
    edit = [b.button("Edit", "edit", *seen)] if remembered and current and has_form else []
    if row.state == "open":
        # Colour marks what waits for a person. A flag holds nothing up.
        approve = b.button(
            _approve_label(run, sheet), "approve", *seen, style="primary" if row.gate else None
        )
        apart = [b.button("Approve as new", "apart", *seen)] if _may_stand_apart(run, sheet) else []
        reject = b.button("Reject", "reject", *seen, style="danger" if row.gate else None)
        if _only_withdrawable(run, sheet):
            reject = _withdraw_button(run, sheet)
        buttons = [approve, *apart, *edit, reject]
    elif row.state == "approved":
        buttons = [*edit, _withdraw_button(run, sheet)]
        if closable(run, row):
            buttons.insert(0, done_button(row))
        if current and not run.stale(row):
            buttons += _next_steps(run, sheet)
    elif sheet.review and remembered:
        reason = [] if sheet.review.reason else [b.button("Add a reason", "explain", *seen)]
        buttons = [*reason, b.button("Reopen", "reopen", *seen)]
    if remembered and sheet.record.evidence:
        buttons.append(b.button("Show context", "context", row.run_id, row.name))
    if sheet.record.document():
        buttons.append(b.button("Read it all", "document", row.run_id, row.name))
    if isinstance(sheet.record, Check):
        buttons.append(b.button("Redo", "redo", row.run_id, row.step_id))
    if isinstance(sheet.record, Bulletin) and sheet.record.lead_failure and row.state == "open":
        buttons.append(b.button("Retry", "again", row.run_id, row.step_id))
    if isinstance(sheet.record, PromptChange) and sheet.record.untried and row.state == "open":
        buttons.append(b.button("Compare", "again", row.run_id, row.step_id))
    return buttons


def _only_withdrawable(run: Run, sheet: Sheet) -> bool:
    """Whether it is an approved record whose card is open again, with no edit to drop."""
    return edits.is_open_again(run, sheet.row) and not edits.is_pending(run, sheet.row)


def _withdraw_button(run: Run, sheet: Sheet) -> Block:
    row = sheet.row
    warning = f"{row.name} will count as rejected, and whatever was built on it will be stale."
    if isinstance(sheet.record, Ticket) and (place := run.places.get(row.name)):
        warning += f" {place.key} itself stays as it is."
    if isinstance(sheet.record, PromptChange) and not sheet.record.in_pull:
        warning = f"{row.name} will count as rejected. Where it is in force, the wording before comes back."
    if run.row.state == "forgotten":
        warning = f"{row.name} will be erased for good, as its meeting has been forgotten."
    warning = b.clip(" ".join((warning, *after_withdrawal(run, row))), CONFIRMATION)
    return b.button("Withdraw", "reject", row.run_id, row.name, sheet.shown, confirm=warning)


def done_button(action: RecordRow) -> Block:
    return b.button("Done", "done", action.run_id, action.name, action.hash)


def _approve_label(run: Run, sheet: Sheet) -> str:
    place = run.places.get(sheet.row.name) if sheet.row.gate and not run.long else None
    if place and place.url:
        return b.clip(f"Update {place.key}", 75)
    return sheet.card.button or sheet.record.approve_label


def _may_stand_apart(run: Run, sheet: Sheet) -> bool:
    """Not for an edit, where it would bring back whatever the approved revision replaced."""
    tied = isinstance(sheet.record, Item) and any(tie.binding for tie in sheet.ties)
    replaced = any(tie.effect and tie.binding for tie in made(run, sheet.row))
    return tied and not (replaced and edits.is_pending(run, sheet.row))


def _next_steps(run: Run, sheet: Sheet) -> Iterator[Block]:
    row, record = sheet.row, sheet.record
    for number, asked in enumerate(run.routing.buttons(record)):
        leg = leg_of(run, name_of(asked), row)
        served = leg and any(step.state not in ("idle", "declined") for step in run.steps(leg))
        wanted = any(agent.takes(record, run.project.has) for agent in agents_in(run.routing.routes[asked]))
        if run.row.state == "active" and wanted and not run.manual and not served:
            yield b.button(asked.button, f"ask {number}", row.run_id, row.name, sheet.shown, asked.button)
    if (step := _refused_ticket(run, sheet)) and run.row.state == "active" and not _is_private(run):
        yield b.button("Make ticket", "again", row.run_id, step.id)
    if isinstance(record, Requirement) or (isinstance(record, Ticket) and row.name in run.places):
        cost = f"Planning {row.name} costs money. No code is written until the plan is approved."
        for name in list(run.project.repositories)[:SHIP_BUTTONS]:
            label = b.clip(f"Ship to {name}", 30) if len(run.project.repositories) > 1 else "Ship"
            yield b.button(label, f"ship {name}", row.run_id, name, row.name, confirm=cost)


def _refused_ticket(run: Run, sheet: Sheet) -> StepRow | None:
    """The step that says why an approved requirement got no ticket."""
    leg = leg_of(run, name_of(Approved(type(sheet.record))), sheet.row)
    steps = run.steps(leg) if leg and sheet.row.state == "approved" else ()
    return next((s for s in steps if (s.agent, s.state) == (ticket_writer.name, "idle") and s.says), None)


def _is_for_another_channel(run: Run, record: Record) -> bool:
    decision = run.web.row(record.decision) if isinstance(record, Attachment) else None
    return bool(decision and privacy.channel_of(run.session, decision) != run.row.channel)


def _is_private(run: Run) -> bool:
    return run.row.channel in privacy.private_channels(run.session)


def _by(done: str, actor: str) -> Block:
    """`done` is our own markup."""
    name = named_outside_slack(actor)
    return b.plain(f"{done.replace('*', '')} by {name}.") if name else b.ours(f"{done} by <@{actor}>.")


def _footnote(run: Run, sheet: Sheet) -> Block:
    row, review = sheet.row, sheet.review
    texts = [_by("Edited" if row.step_id else "Added", row.author)] if row.author else []
    if review:
        outcome = "✅ *Approved*" if row.state == "approved" else "🚫 *Rejected*"
        reason = [b.plain(f"Reason: {review.reason}")] if review.reason else []
        if step := _refused_ticket(run, sheet):
            texts.append(b.plain(f"No ticket was drafted. {step.says}"))
        return b.context(_by(outcome, review.by), *reason, *texts)
    if was_approved(row) and not sheet.record.standing:
        since = (
            "It needs approving again. It was"
            if row.reviews[-1].hash == row.hash
            else "An edit waits for approval. It has changed since it was"
        )
        texts.append(_by(f"{since} approved", row.reviews[-1].by))
    if row.state == "checking":
        return b.context(b.plain("⏳ Being checked again."), *texts)
    return b.context(b.plain(_consequences(run, sheet)), *texts)


def _consequences(run: Run, sheet: Sheet) -> str:
    kind, gate = type(sheet.record), sheet.row.gate
    if kind is Check:
        return "Approve countersigns this check. Reject takes its notes off the undecided cards."
    if kind is PromptChange:
        return f"Approve {sheet.card.does}. Reject drops it."
    if kind.standing:
        return "It is kept up to date. Approve countersigns it as it is now. Reject stops the updates."
    instead_of_reject = None
    if edits.is_pending(run, sheet.row):
        instead_of_reject = f"Reject drops only the edit, and {sheet.row.name} stays as it was approved."
    elif _only_withdrawable(run, sheet):
        instead_of_reject = "Withdraw takes its approval back."
    if instead := next(filter(None, (tie.instead for tie in sheet.ties)), None):
        return f"Approve {instead}. {instead_of_reject or 'Reject drops it.'}"
    effects = [tie.effect for tie in sheet.ties if tie.effect]
    private, has = _is_private(run), run.project.has
    if private:  # It gets no ticket and no diagram.
        has = replace(has, tracker=False, repository=has.repository and kind is not Adr)
    if _is_for_another_channel(run, sheet.record):
        effects.append(
            "leaves it here: a private channel's results don't count in another's decision"
            if private
            else "has it count in that decision's channel"
        )
    if not run.manual:
        if gate and kind in run.routing.writes:
            place = None if run.long else run.places.get(sheet.row.name)
            effects.append(
                f"updates {place.key}" if place else sheet.card.does or run.routing.writes[kind].action
            )
        route = agents_in(run.routing.route(name_of(Approved(kind))))
        if following := [agent for agent in route if agent.takes(sheet.record, has)]:
            effects.append(f"starts {', '.join(agent.title for agent in following)}")
    if not (effects and (run.long or kind.approve_label != Record.approve_label)):
        whose = "this private channel's" if private else "the project's"
        effects.insert(0, f"puts it on {whose} record" if gate else "countersigns it")
    reject = "drops it" if gate else REJECTING[kind.on_reject]
    if kind in run.routing.writes and not gate:
        reject = "withdraws it here, and undoes nothing outside"
    elif kind.on_reject == "drop fix" and not run.manual and (dropping := run.read(run.subject).dropping):
        reject = dropping
    elif kind.on_reject == "drop fix" and not sheet.record.blocks:
        reject = REJECTING[None]
    button = _approve_label(run, sheet)
    verb, does = button if run.long else button.split()[0], " and ".join(effects)
    # Not "Close closes".
    approving = f"{'This' if does.startswith(verb.lower()) else verb} {does}."
    return f"{approving} {instead_of_reject or f'Reject {reject}.'}"
