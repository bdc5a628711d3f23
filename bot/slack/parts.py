"""The messages that a thread is made of, and how cards are shared out among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.records import Record
from agents.records.meeting import Item
from bot.engine.amend import addable
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.attachments import Attachment
from bot.slack.blocks import Block, Message
from bot.slack.cards import body, card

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


def heading(run: Run, title: str) -> list[Block]:
    """It names the run, as two uploads can share a thread."""
    subject = f"{run.subject.name}  ·  {b.clip(run.read(run.subject).card().text, 80)}"
    return [b.header(title), b.context(b.plain(subject))] if run.row.thread else [b.header(title)]


def paged(run: Run, cards: Sequence[CardView]) -> list[list[CardView]]:
    pages: list[list[CardView]] = []
    room = 0
    for card_view in cards:
        needs = b.size([body(run, card_view)]) + CONTROLS_SIZE
        if not pages or needs > room or len(pages[-1]) == CARDS_PER_PAGE:
            pages.append([])
            room = PAGE_SIZE
        pages[-1].append(card_view)
        room -= needs
    return pages


def pages_of(run: Run, kind: type[Record], cards: Sequence[CardView]) -> Iterator[tuple[str, Part]]:
    pages = paged(run, [card_view for card_view in cards if type(card_view.record) is kind])
    for number, page in enumerate(pages, 1):
        title = kind.plural if len(pages) == 1 else f"{kind.plural} ({number} of {len(pages)})"
        blocks = heading(run, title)
        for card_view in page:
            blocks += [*card(run, card_view), b.DIVIDER]
        footer = b.actions(*_footer(run, kind, page, last=number == len(pages)))
        message = Message(title, [*blocks, *footer] if footer else blocks[:-1])
        ready = not (issubclass(kind, Item) and run.working(page[0].row.leg_id))
        yield f"{kind.kind} {number}", Part(message, ready)
        yield from files(page)


def files(cards: Sequence[CardView]) -> Iterator[tuple[str, Part]]:
    for card_view in cards:
        if not card_view.record.standing and (document := card_view.record.document()):
            yield (
                f"file {card_view.row.name} {card_view.row.hash}",
                Part(Attachment(f"{card_view.row.name}.md", document)),
            )


def _footer(run: Run, kind: type[Record], page: Sequence[CardView], last: bool) -> Iterator[Block]:
    clean = [card_view for card_view in page if card_view.row.state == "open" and not card_view.warnings]
    if kind.standing:
        return
    if clean and len(page) > 1:
        seen = (f"{card_view.row.name} {card_view.shown}" for card_view in clean)
        yield b.button(
            f"{kind.approve_label} the rest ({len(clean)} with no warning)", "rest", run.row.id, *seen
        )
    if last and run.row.state == "active":
        if kind in addable(run):
            yield b.button(f"Add a missed {kind.kind}", "add", run.row.id, kind.kind)
        step = next((card_view.row.step_id for card_view in reversed(page) if card_view.row.step_id), None)
        settled = page[0].record.key and page[0].row.gate and page[0].row.state == "approved"
        makers = {run.attempts[card_view.row.step_id].agent for card_view in page if card_view.row.step_id}
        if kind.on_reject and len(makers) > 1:
            yield b.button("Redo a step", "redo", run.row.id)
        elif step and not (settled or run.dropped(run.attempts[step])):
            yield b.button(kind.redo_label, "redo", run.row.id, step)
