"""The Details modal: how a meeting was read, and the ways to correct that."""

from collections.abc import Iterator

from agents.text import counted
from bot.engine.editable import addable
from bot.engine.run import Run
from bot.features.meetings.recaps import meeting_of
from bot.features.meetings.slack import glossary, speakers
from bot.features.meetings.slack.pickers import pickers
from bot.slack import blocks as b
from bot.slack import listings, status
from bot.slack.blocks import Block
from bot.slack.layouts import ASIDE, Layout

NAME = "details"


def button(run: Run) -> Block:
    return listings.button("Details", run, NAME)


def share_button(run: Run) -> Block:
    return b.button("Share", "share", run.row.id)


def draw(layout: Layout) -> list[Block]:
    run, meeting = layout.run, meeting_of(layout.run)
    card, joined = meeting.card(), f"{meeting.where}: {' · '.join(meeting.participants)}"
    if run.row.state == "forgotten":
        return [b.section(b.plain(layout.headline()))]
    about = " · ".join(("", run.subject.name, *card.labels))
    head = b.rich(b.paragraph(b.words(card.text, "bold"), b.words(about)))
    steps = b.paragraph(b.words("\n".join(status.step_lines(run, with_cost=True))))
    return [
        head,
        *([b.context(b.plain(b.clip(joined, b.TEXT)))] if meeting.participants else []),
        *pickers(run),
        *b.actions(*_meeting_buttons(run)),
        b.DIVIDER,
        b.rich(b.paragraph(b.words("Steps", "bold")), *([steps] if steps["elements"] else [])),
        *status.outage_notes(run),
        *b.actions(*layout.run_buttons(), *_aside_button(run)),
    ]


def _meeting_buttons(run: Run) -> Iterator[Block]:
    if run.row.state == "active" and not run.working(run.first_leg.id) and addable(run):
        yield b.button("Add a missed item", "add", run.row.id)
    yield from (speakers.button(run), glossary.button(run))
    yield b.button("Rename", "rename", run.row.id)
    if any(row.state == "approved" for row in run.records.values()):
        yield share_button(run)


def _aside_button(run: Run) -> list[Block]:
    count = sum(row.state == "aside" for row in run.records.values())
    return [listings.button(f"{counted(count, 'draft')} set aside", run, ASIDE)] if count else []
