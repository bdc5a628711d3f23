"""The named messages that a thread is made of, and how cards are split into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.attachments import Attachment
from bot.slack.blocks import Block, Message
from bot.slack.cards import body
from bot.store import runs

STATUS = runs.STATUS
APART = "apart "
"""The prefix of the name of a message that is posted in the channel, and not under the run's first."""
DIRECT = "direct"
"""The first word of the name of a message that goes to one person."""

# Slack allows 50 blocks and about 13,000 characters. A card's buttons and footnote are counted at their
# largest, so that a click never pushes a card onto another page.
CARDS_PER_PAGE = 10
PAGE_SIZE = 11_000
CONTROLS_SIZE = 1_000


@dataclass(frozen=True)
class Part:
    """One message or file in a thread."""

    message: Message | Attachment
    ready: bool = True
    """Whether to post it yet. One that is already posted is kept up to date either way."""
    has_results: bool = False
    """Whether a run's first message has more than progress to show. It is then updated as cards are."""


Parts = dict[str, Part]
"""Parts in the order of posting, by name. Names are stored in the ledger, so they must not change."""


class Addressee(NamedTuple):
    user: str
    conversation: str


def direct(user: str, conversation: str, resent: int = 0) -> str:
    """Return the name of a run's one message to a person. The ledger finds it again by that alone.

    With another count it is another message, which is posted as the earlier one is deleted.
    """
    return f"{DIRECT} {user} {conversation}" + f" {resent}" * bool(resent)


def addressee(name: str) -> Addressee | None:
    first, *address = name.split()
    return Addressee(*address[:2]) if first == DIRECT else None


def heading(run: Run, title: str) -> list[Block]:
    """Draw a message's title. Under an upload it names the run too, as two uploads can share a thread."""
    subject = f"{run.subject.name}  ·  {b.clip(run.read(run.subject).card().text, 80)}"
    return [b.header(title), b.context(b.plain(subject))] if run.row.thread else [b.header(title)]


def paginate(run: Run, cards: Sequence[CardView]) -> list[list[CardView]]:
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


def documents(cards: Sequence[CardView], ready: bool = True) -> Parts:
    """Attach each card's long text as a file, except where code keeps rewriting it."""
    return {
        f"file {view.row.name} {view.row.hash}": Part(Attachment(f"{view.row.name}.md", document), ready)
        for view in cards
        if not view.record.auto_updated and (document := view.record.document())
    }
