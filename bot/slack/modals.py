"""The modals that a run's buttons open. A form carries its button's value in its private metadata."""

import re
from collections.abc import Iterable, Sequence

from agents.records import Record
from agents.records.item import Item
from agents.text.credentials import masked
from bot.engine.card_views import CardView, own_rejection
from bot.engine.run import Refused, Run
from bot.routing import AnyAgent
from bot.slack import blocks as b
from bot.slack import cards
from bot.slack.blocks import Block
from bot.slack.edit_form import edit_fields
from bot.slack.forms import field, menu, text_box
from bot.slack.status import redoable

CONTEXT_LINES = 5
"""The most lines shown on each side of a quote."""
LINES_SHOWN = 90
CITED_SHOWN = 45
"""The most quotes shown, as a modal holds 100 blocks and a passage takes two."""
DOCUMENT_PIECES = 40


def modal(title: str, blocks: Iterable[Block]) -> Block:
    return {
        "type": "modal",
        "title": b.plain(b.clip(title, 24)),
        "close": b.plain("Close"),
        "blocks": list(blocks),
    }


def form(title: str, submit: str, callback: str, value: Sequence[object], blocks: Iterable[Block]) -> Block:
    metadata = " ".join(map(str, value))
    controls = {"submit": b.plain(submit), "close": b.plain("Cancel")}
    return modal(title, blocks) | controls | {"callback_id": callback, "private_metadata": metadata}


def edit(card_view: CardView, record: Record) -> Block:
    """Draw the Edit form. `record` is the card's, with any suggestions for its choices."""
    row = card_view.row
    effect = "Saving makes a new revision, which then needs approving."
    if row.state == "approved" and isinstance(card_view.record, Item) and "owner" in row.body:
        effect = "New words need approving again. Another owner or date is approved as you save it."
    note = b.context(b.plain(effect))
    return form(
        f"Edit {row.name}",
        "Save",
        "edit",
        (row.run_id, row.name, card_view.shown),
        [*edit_fields(record, card_view.notes.values()), *_withheld(card_view), note],
    )


def _withheld(card_view: CardView) -> list[Block]:
    if not card_view.withheld:
        return []
    why = "Withheld, as it rests on a point that is wrong, was edited or has no quote. Write in what is true."
    sentences = b.words(b.clip(" ".join(card_view.withheld), b.TEXT))
    return [b.rich(b.paragraph(b.words(why, "italic")), b.quote(sentences))]


def reason(card_view: CardView, user: str) -> Block:
    own_rejection(card_view, user)
    row, box = card_view.row, field("reason", "Why was it rejected?", text_box(multiline=True, limit=300))
    return form(f"Reason for {row.name}", "Save", "explain", (row.run_id, row.name, card_view.shown), [box])


def context(run: Run, card_view: CardView) -> Block:
    """Show a card's quotes among the lines of the transcript around them."""
    transcript = run.transcript()
    if transcript is None:
        raise Refused("The transcript has been erased. The card's quotes are all that is left.")
    cited = list(card_view.record.lines_cited[:CITED_SHOWN])
    around = min(CONTEXT_LINES, (LINES_SHOWN // len(cited) - 1) // 2) if cited else 0
    passages: list[list[Block]] = []
    last = -1
    for line in transcript.around(cited, around, around):
        if line.n != last + 1:
            passages.append([])
        last, source = line.n, b.words(cards.attribution(line) + "  ", "italic")
        quoted = line.n in cited
        passages[-1].append(
            (b.quote if quoted else b.paragraph)(source, b.words(line.text, "bold" if quoted else None))
        )
    statement = b.section(b.plain(b.clip(card_view.card.text, 3000)))
    return modal(
        f"Context of {card_view.row.name}",
        [statement, *(x for p in passages for x in (b.DIVIDER, b.rich(*p)))],
    )


def document(card_view: CardView) -> Block:
    text = card_view.record.document() or ""
    return modal(card_view.row.name, long_text(text, "The rest is in the attached file."))


def long_text(text: str, if_cut: str) -> list[Block]:
    """Draw as much of a text as a modal can hold, in a fixed-width font."""
    # Each piece ends with a line, if one ends in its second half.
    pieces = re.findall(r"(?s).{1,2900}\Z|.{1450,2900}\n|.{2900}", masked(text))
    more = [b.context(b.plain(if_cut))] * (len(pieces) > DOCUMENT_PIECES)
    return [*(b.rich(b.code(piece)) for piece in pieces[:DOCUMENT_PIECES]), *more]


def redo(run: Run, step_id: int | None) -> Block:
    steps = redoable(run)[-100:]
    if not steps:
        raise Refused("No step here has finished yet.")
    # The button may be from an earlier attempt at the same step.
    meant = run.attempts.get(step_id or 0)
    initial = next((s.id for s in steps if meant and (s.leg_id, s.name) == (meant.leg_id, meant.name)), None)
    kinds = agent.produces if meant and (agent := run.agent(meant)) else ()
    if initial and kinds and kinds[0].redo_label != Record.redo_label:
        note = field("note", "What should change?", text_box(multiline=True))
        return form(kinds[0].redo_label, "Send", "redo", (run.row.id, initial), [note])
    blocks = [
        field("step", "Step", menu({str(step.id): run.title(step) for step in steps}, str(initial))),
        field("note", "What should change?", text_box(multiline=True, limit=1000), optional=True),
        b.context(b.plain("Its undecided cards are drafted again. What you have decided or edited stays.")),
    ]
    return form("Redo a step", "Redo", "redo", (run.row.id,), blocks)


def answer(run: Run, step_id: int) -> Block:
    step = run.attempts[step_id]
    if step.state != "asking":
        raise Refused("That question is no longer open.")
    question = b.section(b.plain(b.clip(step.says or "", 3000)))
    box = field("note", "Your answer", text_box(multiline=True))
    return form("Answer", "Send", "answer", (run.row.id, step_id), [question, box])


def trial(channel: str, agents: Iterable[AnyAgent], chosen: str | None) -> Block:
    options = {agent.name: f"{agent.title} ({agent.name})" for agent in agents}
    hint = "A few lines of a meeting, such as “Ana: The export must finish within a minute.”"
    blocks = [
        field("agent", "Agent", menu(options, chosen)),
        field("text", "Text", text_box(multiline=True), hint=hint),
        b.context(b.plain("Only this agent runs. Its result is posted in the channel.")),
    ]
    return form("Try one agent", "Run", "trial", (channel,), blocks)
