"""A run's whole thread, as a function of its rows: the messages that should be there, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.base import Checker
from agents.experiments.records import Opening
from agents.knowledge.publisher import Publication
from agents.meeting import Item
from agents.project.standup import RollCall
from agents.records import Record
from agents.review.prompt_change import PromptChange
from agents.text import counted
from bot.engine import verdicts
from bot.engine.amend import addable
from bot.engine.run import STOPPED, WORKING, Check, Run
from bot.engine.sheets import Sheet, Sheets
from bot.routing import agents_in
from bot.slack import blocks as b
from bot.slack import decision_messages, pull_messages
from bot.slack.attachments import Attachment
from bot.slack.blocks import Block, Message
from bot.slack.cards import body, card
from bot.slack.standups import summary
from bot.slack.status import status
from bot.slack.upstream import notices
from bot.store.tables import LegRow, StepRow

STATUS = "status"
APART = "apart "
"""Begins the name of a message that goes in the channel, and not under the run's first."""

# Slack allows 50 blocks and about 13,000 characters. A card's buttons and footnote are counted at their
# largest, so that a click never pushes a card onto another page.
CARDS_PER_PAGE = 10
PAGE_SIZE = 11_000
CONTROLS_SIZE = 1_000


@dataclass(frozen=True)
class Part:
    message: Message | Attachment
    ready: bool = True
    """If not, it is kept up to date but not yet posted."""


def thread(run: Run) -> dict[str, Part]:
    sheets = [sheet for sheet in Sheets(run).all() if not sheet.record.quiet]
    cards = sorted(
        (s for s in sheets if s.row.place and s.row.state != "aside" and not isinstance(s.record, Check)),
        key=lambda sheet: sheet.row.place or 0,
    )
    if isinstance(run.read(run.subject), Opening) and (head := decision_messages.decision(run)):
        outcomes = {APART + name: Part(message) for name, message in decision_messages.outcomes(run)}
        return {STATUS: Part(head), **outcomes, **dict([*_pages(run, Publication, cards), *_stops(run)])}
    if verdicts.pull_of(run):
        return _of_pull(run, sheets, cards)
    if run.row.occasion:
        return _bare(run, cards)
    drawn = [type(sheet.record) for sheet in cards]
    kinds = [kind for kind in dict.fromkeys((*run.routing.kinds.values(), *drawn)) if kind in drawn]
    # What is about the whole meeting comes first, then the checks, then what needs a decision.
    items = sorted((k for k in kinds if issubclass(k, Item)), key=lambda kind: kind not in run.routing.gates)
    parts = {STATUS: Part(status(run, sheets))}
    for kind in kinds:
        if kind not in items:
            parts.update(_pages(run, kind, cards))
    for leg in run.legs.values():
        if any(isinstance(agent, Checker) for agent in agents_in(run.routing.route(leg.trigger))):
            parts.update(_checks(run, leg, sheets))
    for kind in items:
        parts.update(_pages(run, kind, cards))
    parts.update(_stops(run))
    parts.update(_news(run))
    parts.update((name, Part(message)) for name, message in notices(run))
    return parts


def _bare(run: Run, cards: Sequence[Sheet]) -> dict[str, Part]:
    """An occasion's cards, or why there are none. The first message takes the status message's place."""
    parts = []
    if isinstance(roll := run.read(run.subject), RollCall):
        parts, cards = [Part(page) for page in summary.pages(run, roll, cards)], ()
    for page in _paged(run, cards):
        face, blocks = page[0].card, [block for sheet in page for block in (*card(run, sheet), b.DIVIDER)]
        parts.append(Part(Message(face.title or face.text, blocks[:-1])))
    parts += [part for _, part in (*_stops(run), *_news(run))]
    if not parts and run.working():
        parts.append(Part(b.notice("⏳ Working on it."), ready=False))
    named = {f"page {number}" if number else STATUS: part for number, part in enumerate(parts)}
    return named | dict(_files([sheet for sheet in cards if isinstance(sheet.record, PromptChange)]))


def _of_pull(run: Run, sheets: Sequence[Sheet], cards: Sequence[Sheet]) -> dict[str, Part]:
    """Nothing is posted until there is something to act on. Later pushes redraw the same messages."""
    ready = not run.ended and (verdicts.settled(run) or run.row.state != "active")
    by_name = {sheet.row.name: sheet for sheet in cards}
    rows = (row for step in run.steps(run.first_leg) for row in verdicts.cards_of(run, step))
    shown = [by_name[row.name] for row in rows if row.name in by_name]
    # The last commit's pages and files keep their places, or each push would delete them and post them anew.
    leaving = () if run.ended or verdicts.settled(run) else verdicts.outgoing(run)
    awaited = [sheet for sheet in map(Sheets(run).of, leaving) if not sheet.record.quiet]
    pages = _paged(run, shown)
    pages += [[]] * (max(len(_paged(run, [*shown, *awaited])), 1) - len(pages))
    parts = {STATUS: Part(status(run, sheets), ready)}
    for number, page in enumerate(pages, 1):
        message = pull_messages.page(run, page, number, len(pages))
        parts[f"cards {number}"] = Part(message, ready and bool(page))
    parts.update((name, Part(file.message, ready=False)) for name, file in _files(awaited))
    parts.update((name, Part(file.message, ready)) for name, file in _files(shown))
    return parts


def _heading(run: Run, title: str) -> list[Block]:
    """It names the run, as two uploads can share a thread."""
    subject = f"{run.subject.name}  ·  {b.clip(run.read(run.subject).card().text, 80)}"
    return [b.header(title), b.context(b.plain(subject))] if run.row.thread else [b.header(title)]


def _paged(run: Run, cards: Sequence[Sheet]) -> list[list[Sheet]]:
    pages: list[list[Sheet]] = []
    room = 0
    for sheet in cards:
        needs = b.size([body(run, sheet)]) + CONTROLS_SIZE
        if not pages or needs > room or len(pages[-1]) == CARDS_PER_PAGE:
            pages.append([])
            room = PAGE_SIZE
        pages[-1].append(sheet)
        room -= needs
    return pages


def _pages(run: Run, kind: type[Record], cards: Sequence[Sheet]) -> Iterator[tuple[str, Part]]:
    pages = _paged(run, [sheet for sheet in cards if type(sheet.record) is kind])
    for number, page in enumerate(pages, 1):
        title = kind.plural if len(pages) == 1 else f"{kind.plural} ({number} of {len(pages)})"
        blocks = _heading(run, title)
        for sheet in page:
            blocks += [*card(run, sheet), b.DIVIDER]
        footer = b.actions(*_footer(run, kind, page, last=number == len(pages)))
        message = Message(title, [*blocks, *footer] if footer else blocks[:-1])
        ready = not (issubclass(kind, Item) and run.working(page[0].row.leg_id))
        yield f"{kind.kind} {number}", Part(message, ready)
        yield from _files(page)


def _files(cards: Sequence[Sheet]) -> Iterator[tuple[str, Part]]:
    for sheet in cards:
        if not sheet.record.standing and (document := sheet.record.document()):
            yield (
                f"file {sheet.row.name} {sheet.row.hash}",
                Part(Attachment(f"{sheet.row.name}.md", document)),
            )


def _footer(run: Run, kind: type[Record], page: Sequence[Sheet], last: bool) -> Iterator[Block]:
    clean = [sheet for sheet in page if sheet.row.state == "open" and not sheet.warnings]
    if kind.standing:
        return
    if clean and len(page) > 1:
        seen = (f"{sheet.row.name} {sheet.shown}" for sheet in clean)
        yield b.button(
            f"{kind.approve_label} the rest ({len(clean)} with no warning)", "rest", run.row.id, *seen
        )
    if last and run.row.state == "active":
        if kind in addable(run):
            yield b.button(f"Add a missed {kind.kind}", "add", run.row.id, kind.kind)
        step = next((sheet.row.step_id for sheet in reversed(page) if sheet.row.step_id), None)
        settled = page[0].record.key and page[0].row.gate and page[0].row.state == "approved"
        makers = {run.attempts[sheet.row.step_id].agent for sheet in page if sheet.row.step_id}
        if kind.on_reject and len(makers) > 1:
            yield b.button("Redo a step", "redo", run.row.id)
        elif step and not (settled or run.dropped(run.attempts[step])):
            yield b.button(kind.redo_label, "redo", run.row.id, step)


def _checks(run: Run, leg: LegRow, sheets: Sequence[Sheet]) -> Iterator[tuple[str, Part]]:
    results = {sheet.row.step_id: sheet for sheet in sheets if isinstance(sheet.record, Check)}
    blocks: list[Block] = []
    for step in run.steps(leg):
        if step.id in results:
            blocks += card(run, results[step.id])
        elif isinstance(run.agent(step), Checker) and step.state in ("failed", "skipped"):
            blocks += trouble(run, step)
    if aside := [
        sheet.row.name for sheet in sheets if sheet.row.leg_id == leg.id and sheet.row.state == "aside"
    ]:
        line = b.plain(b.clip(f"{counted(len(aside), 'draft')} set aside: {', '.join(aside)}", 300))
        blocks.append(b.section(line, b.button("Open", "aside", run.row.id)))
    working = run.working(leg.id)
    if working and not blocks:
        blocks.append(b.context(b.plain("⏳ The checks are waiting or running.")))
    if blocks:
        message = Message("Checks", [*_heading(run, "Checks"), *blocks])
        yield f"checks {leg.id}", Part(message, ready=not working)


def _stops(run: Run) -> Iterator[tuple[str, Part]]:
    """A step that needs a person gets a message of its own, since an edited one notifies nobody."""
    for step in run.attempts.values():
        if run.follows(run.legs[step.leg_id]) and step.says and step.state in ("failed", *WORKING):
            # The poll keeps trying these, and one message lasts until an attempt succeeds.
            yield f"stop {step.leg_id} {step.name}", Part(_stop(run, step))
        elif step.state in STOPPED and not (step.state == "failed" and isinstance(run.agent(step), Checker)):
            yield f"stop {step.leg_id} {step.name} {step.attempt}", Part(_stop(run, step))
        if step.question and step.remark and step.asked_by:
            asked = b.paragraph(b.words(f"{run.title(step)} asked: ", "bold"), b.words(step.question))
            answer = b.quote(b.user(step.asked_by), b.words(f": {step.remark}"))
            message = Message(f"{run.title(step)} has its answer.", [b.rich(asked, answer)])
            yield f"stop {step.leg_id} {step.name} {step.attempt - 1}", Part(message)


def _news(run: Run) -> Iterator[tuple[str, Part]]:
    """What was written outside, and what became of it there."""
    for step in run.steps():
        name = run.legs[step.leg_id].subject
        # Any other write's card says where it went.
        if run.long and step.agent is None and step.state == "done" and step.says:
            where = (
                b.link(step.says, step.says)
                if step.says.startswith(("https://", "http://"))
                else b.words(step.says)
            )
            lead = b.words(f"👉 {name} is ready for a person to review: ", "bold")
            yield (
                f"written {name}",
                Part(Message(f"{name} is ready: {step.says}", [b.rich(b.paragraph(lead, where))])),
            )
    for row in run.records.values():
        if run.read(row).news and row.state == "given":
            yield f"news {row.name}", Part(b.notice(run.read(row).card().text))


def _stop(run: Run, step: StepRow) -> Message:
    return Message(f"{_headline(run, step)} {step.says}", trouble(run, step))


def _headline(run: Run, step: StepRow) -> str:
    return {
        "skipped": "{}: not checked.",
        "failed": "❌ {} failed.",
        "asking": "❓ {} has a question.",
        "held": "⏸️ {} is waiting for your go-ahead.",
        "unsure": "❓ {}: check whether it arrived.",
    }[_shown_as(step)].format(run.title(step))


def _shown_as(step: StepRow) -> str:
    return "failed" if step.state in WORKING else step.state


def trouble(run: Run, step: StepRow) -> list[Block]:
    hint = "\nReply in this thread, or press Answer." if step.state == "asking" and not run.row.thread else ""
    cause, _, output = b.clip(step.says or "", 3500).partition("\n\n")
    lead = b.paragraph(b.words(_headline(run, step), "bold"), b.words(f"\n{cause}"), b.words(hint, "italic"))
    text = b.rich(lead, *([b.code(output)] if output.strip() else []))
    target = (run.row.id, step.id)
    twice = "If the first request did arrive, this makes a second copy."
    buttons = {
        "failed": [b.button("Retry", "again", *target, style="primary")],
        "asking": [b.button("Answer", "answer", *target, style="primary")],
        "held": [b.button("Continue", "again", *target, style="primary")],
        "unsure": [
            b.button("Look again", "again", *target),
            b.button("Send it", "insist", *target, confirm=twice),
        ],
    }
    if step.agent and run.long:
        buttons["failed"].append(b.button("Retry with a note", "redo", *target))
    if step.fixes:
        unfixed = "Nothing more is fixed. The pull request will list what stands, and wait for your approval."
        buttons["held"].append(b.button("Hand it over as it is", "waive", *target, confirm=unfixed))
    return [text, *b.actions(*buttons.get(_shown_as(step), []))]
