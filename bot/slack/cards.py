"""The one renderer of cards, for every kind of record."""

from collections.abc import Iterator
from dataclasses import replace

from agents.interfaces.memory import named_outside_slack
from agents.project.ticket_writer import ticket_writer
from agents.records import Cite, Fact, Person, Record, Section
from agents.records.adr import Adr
from agents.records.experiments import Attachment
from agents.records.meeting import Item
from agents.records.prompt_change import PromptChange
from agents.records.ticket import Ticket
from agents.records.transcript import Evidence, masked_quotes
from agents.reports.bulletin import Bulletin
from agents.requirements.requirement_extractor import Requirement
from agents.text import clock, day
from bot.engine import edits
from bot.engine.amend import editable
from bot.engine.card_views import CardView
from bot.engine.relations import CardRelation, after_withdrawal, made
from bot.engine.routing import Approved, agents_in, name_of
from bot.engine.run import Check, Run
from bot.engine.walk import leg_of
from bot.features.meetings.done import closable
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


def card(run: Run, card_view: CardView) -> list[Block]:
    return [body(run, card_view), *b.actions(*buttons_of(run, card_view)), _footnote(run, card_view)]


def body(run: Run, card_view: CardView) -> Block:
    """What the record says, why to believe it, and why not to."""
    face, row = card_view.card, card_view.row
    title = row.name
    if isinstance(card_view.record, Check) and row.step_id:
        title = run.title(run.attempts[row.step_id])
    labels = (row.name, *face.labels) if face.title else face.labels
    heading = [b.words(face.title or title, "bold"), b.words("".join(f"  ·  {label}" for label in labels))]
    if isinstance(card_view.record, Bulletin) and row.state == "rejected":
        return b.rich(b.paragraph(*heading))
    parts = [b.paragraph(*heading, b.words(face.text and f"\n{face.text}"))]
    parts += [part for section in face.sections for part in _section(section)]
    if face.points:
        parts.append(b.bullets([b.paragraph(b.words(point)) for point in face.points if point]))
    parts += [b.paragraph(b.words(f"{label}: ", "bold"), _fact(value)) for label, value in face.facts]
    if face.code.strip():
        parts.append(b.code(b.clip(face.code, 2500)))
    parts += [_quote(evidence) for evidence in masked_quotes(card_view.record.evidence)[:QUOTES]]
    parts += [part for relation in card_view.relations[:TIES] for part in _tie(relation)]
    if more := card_view.relations[TIES:]:
        parts.append(b.paragraph(b.words(b.clip(", ".join(f"{t.label} {t.other}" for t in more), 400))))
    if place := run.places.get(row.name):
        where = b.link(place.url, place.key) if place.url else b.words(b.clip(place.key, 300))
        parts.append(
            b.paragraph(b.words("📍 "), where, b.words(f"  ·  {place.status}" if place.status else ""))
        )
    parts += [b.paragraph(b.words(f"⚠️ {warning}", "italic")) for warning in card_view.warnings]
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


def _tie(relation: CardRelation) -> list[Block]:
    text = f": {b.clip(relation.text, 400)}" if relation.text else ""
    label = b.paragraph(
        b.words(f"{relation.label} {relation.other}", "bold"), b.words(f" ({day(relation.held)}){text}")
    )
    return [label, *map(_quote, relation.evidence)]


def _quote(evidence: Evidence) -> Block:
    source = attribution(evidence.speaker, evidence.start, evidence.line)
    return b.quote(b.words(f"“{b.clip(evidence.quote, 400)}”"), b.words(f" — {source}", "italic"))


def buttons_of(run: Run, card_view: CardView) -> list[Block]:
    row, buttons = card_view.row, []
    seen = (row.run_id, row.name, card_view.shown)
    remembered, current = run.row.state != "forgotten", not run.graph.replacement(row.name)
    has_form = editable(type(card_view.record)) and card_view.record.offers_edit
    edit = [b.button("Edit", "edit", *seen)] if remembered and current and has_form else []
    if row.state == "open":
        # Colour marks what waits for a person. A flag holds nothing up.
        approve = b.button(
            _approve_label(run, card_view), "approve", *seen, style="primary" if row.gate else None
        )
        apart = [b.button("Approve as new", "apart", *seen)] if _may_stand_apart(run, card_view) else []
        reject = b.button("Reject", "reject", *seen, style="danger" if row.gate else None)
        if _only_withdrawable(run, card_view):
            reject = _withdraw_button(run, card_view)
        buttons = [approve, *apart, *edit, reject]
    elif row.state == "approved":
        buttons = [*edit, _withdraw_button(run, card_view)]
        if closable(run, row):
            buttons.insert(0, done_button(row))
        if current and not run.stale(row):
            buttons += _next_steps(run, card_view)
    elif card_view.review and remembered:
        reason = [] if card_view.review.reason else [b.button("Add a reason", "explain", *seen)]
        buttons = [*reason, b.button("Reopen", "reopen", *seen)]
    if remembered and card_view.record.evidence:
        buttons.append(b.button("Show context", "context", row.run_id, row.name))
    if card_view.record.document():
        buttons.append(b.button("Read it all", "document", row.run_id, row.name))
    if isinstance(card_view.record, Check):
        buttons.append(b.button("Redo", "redo", row.run_id, row.step_id))
    if isinstance(card_view.record, Bulletin) and card_view.record.lead_failure and row.state == "open":
        buttons.append(b.button("Retry", "again", row.run_id, row.step_id))
    if isinstance(card_view.record, PromptChange) and card_view.record.untried and row.state == "open":
        buttons.append(b.button("Compare", "again", row.run_id, row.step_id))
    return buttons


def _only_withdrawable(run: Run, card_view: CardView) -> bool:
    """Whether it is an approved record whose card is open again, with no edit to drop."""
    return edits.is_open_again(run, card_view.row) and not edits.is_pending(run, card_view.row)


def _withdraw_button(run: Run, card_view: CardView) -> Block:
    row = card_view.row
    warning = f"{row.name} will count as rejected, and whatever was built on it will be stale."
    if isinstance(card_view.record, Ticket) and (place := run.places.get(row.name)):
        warning += f" {place.key} itself stays as it is."
    if isinstance(card_view.record, PromptChange) and not card_view.record.in_pull:
        warning = f"{row.name} will count as rejected. Where it is in force, the wording before comes back."
    if run.row.state == "forgotten":
        warning = f"{row.name} will be erased for good, as its meeting has been forgotten."
    warning = b.clip(" ".join((warning, *after_withdrawal(run, row))), CONFIRMATION)
    return b.button("Withdraw", "reject", row.run_id, row.name, card_view.shown, confirm=warning)


def done_button(action: RecordRow) -> Block:
    return b.button("Done", "done", action.run_id, action.name, action.hash)


def _approve_label(run: Run, card_view: CardView) -> str:
    place = run.places.get(card_view.row.name) if card_view.row.gate and not run.long else None
    if place and place.url:
        return b.clip(f"Update {place.key}", 75)
    return card_view.card.button or card_view.record.approve_label


def _may_stand_apart(run: Run, card_view: CardView) -> bool:
    """Not for an edit, where it would bring back whatever the approved revision replaced."""
    tied = isinstance(card_view.record, Item) and any(relation.binding for relation in card_view.relations)
    replaced = any(relation.effect and relation.binding for relation in made(run, card_view.row))
    return tied and not (replaced and edits.is_pending(run, card_view.row))


def _next_steps(run: Run, card_view: CardView) -> Iterator[Block]:
    row, record = card_view.row, card_view.record
    for number, asked in enumerate(run.routing.buttons(record)):
        leg = leg_of(run, name_of(asked), row)
        served = leg and any(step.state not in ("idle", "declined") for step in run.steps(leg))
        wanted = any(agent.takes(record, run.project.has) for agent in agents_in(run.routing.routes[asked]))
        if run.row.state == "active" and wanted and not run.manual and not served:
            yield b.button(asked.button, f"ask {number}", row.run_id, row.name, card_view.shown, asked.button)
    if (step := _refused_ticket(run, card_view)) and run.row.state == "active" and not _is_private(run):
        yield b.button("Make ticket", "again", row.run_id, step.id)
    if isinstance(record, Requirement) or (isinstance(record, Ticket) and row.name in run.places):
        cost = f"Planning {row.name} costs money. No code is written until the plan is approved."
        for name in list(run.project.repositories)[:SHIP_BUTTONS]:
            label = b.clip(f"Ship to {name}", 30) if len(run.project.repositories) > 1 else "Ship"
            yield b.button(label, f"ship {name}", row.run_id, name, row.name, confirm=cost)


def _refused_ticket(run: Run, card_view: CardView) -> StepRow | None:
    """The step that says why an approved requirement got no ticket."""
    leg = leg_of(run, name_of(Approved(type(card_view.record))), card_view.row)
    steps = run.steps(leg) if leg and card_view.row.state == "approved" else ()
    return next((s for s in steps if (s.agent, s.state) == (ticket_writer.name, "idle") and s.says), None)


def _is_for_another_channel(run: Run, record: Record) -> bool:
    decision = run.graph.row(record.decision) if isinstance(record, Attachment) else None
    return bool(decision and privacy.channel_of(run.session, decision) != run.row.channel)


def _is_private(run: Run) -> bool:
    return run.row.channel in privacy.private_channels(run.session)


def _by(done: str, actor: str) -> Block:
    """`done` is our own markup."""
    name = named_outside_slack(actor)
    return b.plain(f"{done.replace('*', '')} by {name}.") if name else b.ours(f"{done} by <@{actor}>.")


def _footnote(run: Run, card_view: CardView) -> Block:
    row, review = card_view.row, card_view.review
    texts = [_by("Edited" if row.step_id else "Added", row.author)] if row.author else []
    if review:
        outcome = "✅ *Approved*" if row.state == "approved" else "🚫 *Rejected*"
        reason = [b.plain(f"Reason: {review.reason}")] if review.reason else []
        if step := _refused_ticket(run, card_view):
            texts.append(b.plain(f"No ticket was drafted. {step.says}"))
        return b.context(_by(outcome, review.by), *reason, *texts)
    if was_approved(row) and not card_view.record.standing:
        since = (
            "It needs approving again. It was"
            if row.reviews[-1].hash == row.hash
            else "An edit waits for approval. It has changed since it was"
        )
        texts.append(_by(f"{since} approved", row.reviews[-1].by))
    if row.state == "checking":
        return b.context(b.plain("⏳ Being checked again."), *texts)
    return b.context(b.plain(_consequences(run, card_view)), *texts)


def _consequences(run: Run, card_view: CardView) -> str:
    kind, gate = type(card_view.record), card_view.row.gate
    if kind is Check:
        return "Approve countersigns this check. Reject takes its notes off the undecided cards."
    if kind is PromptChange:
        return f"Approve {card_view.card.does}. Reject drops it."
    if kind.standing:
        return "It is kept up to date. Approve countersigns it as it is now. Reject stops the updates."
    instead_of_reject = None
    if edits.is_pending(run, card_view.row):
        instead_of_reject = f"Reject drops only the edit, and {card_view.row.name} stays as it was approved."
    elif _only_withdrawable(run, card_view):
        instead_of_reject = "Withdraw takes its approval back."
    if instead := next(filter(None, (relation.instead for relation in card_view.relations)), None):
        return f"Approve {instead}. {instead_of_reject or 'Reject drops it.'}"
    effects = [relation.effect for relation in card_view.relations if relation.effect]
    private, has = _is_private(run), run.project.has
    if private:  # It gets no ticket and no diagram.
        has = replace(has, tracker=False, repository=has.repository and kind is not Adr)
    if _is_for_another_channel(run, card_view.record):
        effects.append(
            "leaves it here: a private channel's results don't count in another's decision"
            if private
            else "has it count in that decision's channel"
        )
    if not run.manual:
        if gate and kind in run.routing.writes:
            place = None if run.long else run.places.get(card_view.row.name)
            effects.append(
                f"updates {place.key}" if place else card_view.card.does or run.routing.writes[kind].action
            )
        route = agents_in(run.routing.route(name_of(Approved(kind))))
        if following := [agent for agent in route if agent.takes(card_view.record, has)]:
            effects.append(f"starts {', '.join(agent.title for agent in following)}")
    if not (effects and (run.long or kind.approve_label != Record.approve_label)):
        whose = "this private channel's" if private else "the project's"
        effects.insert(0, f"puts it on {whose} record" if gate else "countersigns it")
    reject = "drops it" if gate else REJECTING[kind.on_reject]
    if kind in run.routing.writes and not gate:
        reject = "withdraws it here, and undoes nothing outside"
    elif kind.on_reject == "drop fix" and not run.manual and (dropping := run.read(run.subject).dropping):
        reject = dropping
    elif kind.on_reject == "drop fix" and not card_view.record.blocks:
        reject = REJECTING[None]
    button = _approve_label(run, card_view)
    verb, does = button if run.long else button.split()[0], " and ".join(effects)
    # Not "Close closes".
    approving = f"{'This' if does.startswith(verb.lower()) else verb} {does}."
    return f"{approving} {instead_of_reject or f'Reject {reject}.'}"
