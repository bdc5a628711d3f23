"""A run's whole thread, as a function of its rows: the messages that should be there, in order."""

from collections.abc import Iterator, Sequence

from agents.base import Checker
from agents.project.standup import RollCall
from agents.records.meeting import Item
from agents.records.prompt_change import PromptChange
from agents.text import counted
from bot.engine.card_views import CardView, CardViews
from bot.engine.routing import agents_in
from bot.engine.run import Check, Run
from bot.features.experiments import thread as decision_messages
from bot.features.pulls import thread as pull_thread
from bot.features.pulls import verdicts
from bot.features.standups.slack import summary
from bot.slack import blocks as b
from bot.slack import waiting
from bot.slack.blocks import Block, Message
from bot.slack.cards import card
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import APART, STATUS, Part, files, heading, paged, pages_of
from bot.slack.stale_notices import notices
from bot.slack.status import status
from bot.slack.stops import stops, trouble
from bot.store.tables import LegRow


def thread(run: Run) -> dict[str, Part]:
    card_views = [card_view for card_view in CardViews(run).all() if not card_view.record.quiet]
    cards = _cards(card_views)
    if decision := decision_messages.thread(run, cards):
        return decision
    if verdicts.pull_of(run):
        return pull_thread.thread(run, card_views, cards)
    return _bare(run, cards) if run.row.occasion else _with_status(run, card_views, cards)


def _cards(card_views: Sequence[CardView]) -> list[CardView]:
    placed = (card_view for card_view in card_views if card_view.row.place and card_view.row.state != "aside")
    cards = (
        card_view
        for card_view in placed
        if not (card_view.record.quiet or isinstance(card_view.record, Check))
    )
    return sorted(cards, key=lambda card_view: card_view.row.place or 0)


def _with_status(run: Run, card_views: Sequence[CardView], cards: Sequence[CardView]) -> dict[str, Part]:
    drawn = [type(card_view.record) for card_view in cards]
    kinds = [kind for kind in dict.fromkeys((*run.routing.kinds.values(), *drawn)) if kind in drawn]
    # What is about the whole meeting comes first, then the checks, then what needs a decision.
    items = sorted((k for k in kinds if issubclass(k, Item)), key=lambda kind: kind not in run.routing.gates)
    parts = {STATUS: Part(status(run, card_views)), **dict(masked_notice(run))}
    for kind in kinds:
        if kind not in items:
            parts.update(pages_of(run, kind, cards))
    for leg in run.legs.values():
        if any(isinstance(agent, Checker) for agent in agents_in(run.routing.route(leg.trigger))):
            parts.update(_checks(run, leg, card_views))
    for kind in items:
        parts.update(pages_of(run, kind, cards))
    parts.update(stops(run))
    parts.update(_news(run))
    parts.update((name, Part(message)) for name, message in notices(run))
    return parts


def _bare(run: Run, cards: Sequence[CardView]) -> dict[str, Part]:
    """An occasion's cards, or why there are none. The first message takes the status message's place."""
    parts = []
    if isinstance(roll := run.read(run.subject), RollCall):
        parts, cards = [Part(page) for page in summary.pages(run, roll, cards)], ()
    for page in paged(run, cards):
        face, blocks = (
            page[0].card,
            [block for card_view in page for block in (*card(run, card_view), b.DIVIDER)],
        )
        parts.append(Part(Message(face.title or face.text, blocks[:-1])))
    parts += [part for _, part in (*stops(run), *_news(run))]
    notice = {}
    if parts and isinstance(first := parts[0].message, Message):
        parts[0] = Part(Message(first.text, [*first.blocks, *waiting.notes(run)]))
    elif run.working():
        parts.append(Part(b.notice("⏳ Working on it."), ready=False))
        if run.row.by_a_person and (causes := waiting.causes(run)):
            # A message of its own, so that the result is a new one and notifies whoever asked.
            notice[f"{APART}waiting"] = Part(b.notice(causes[0]))
    named = {f"page {number}" if number else STATUS: part for number, part in enumerate(parts)} | notice
    attached = files([card_view for card_view in cards if isinstance(card_view.record, PromptChange)])
    return named | dict(masked_notice(run) if named else ()) | dict(attached)


def _checks(run: Run, leg: LegRow, card_views: Sequence[CardView]) -> Iterator[tuple[str, Part]]:
    results = {
        card_view.row.step_id: card_view for card_view in card_views if isinstance(card_view.record, Check)
    }
    blocks: list[Block] = []
    for step in run.steps(leg):
        if step.id in results:
            blocks += card(run, results[step.id])
        elif isinstance(run.agent(step), Checker) and step.state in ("failed", "skipped"):
            blocks += trouble(run, step)
    if aside := [
        card_view.row.name
        for card_view in card_views
        if card_view.row.leg_id == leg.id and card_view.row.state == "aside"
    ]:
        line = b.plain(b.clip(f"{counted(len(aside), 'draft')} set aside: {', '.join(aside)}", 300))
        blocks.append(b.section(line, b.button("Open", "aside", run.row.id)))
    working = run.working(leg.id)
    if working and not blocks:
        blocks.append(b.context(b.plain("⏳ The checks are waiting or running.")))
    if blocks:
        message = Message("Checks", [*heading(run, "Checks"), *blocks])
        yield f"checks {leg.id}", Part(message, ready=not working)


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
