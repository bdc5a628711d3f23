"""A pull request's messages: its verdict, which heads the thread, and its agents' cards."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from agents.records.pull import Pull
from agents.records.verdict import Verdict
from agents.text import dollars
from bot.engine.budget import cost_of
from bot.engine.card_views import CardView
from bot.engine.run import STOPPED, Run
from bot.features.pulls import verdicts
from bot.slack import blocks as b
from bot.slack import waiting
from bot.slack.blocks import Block, Message
from bot.slack.cards import body, card


def lead(run: Run, pull: Pull) -> str:
    if news := [run.read(row) for row in run.records.values() if run.read(row).news]:
        return news[-1].card().text
    if run.row.state == "waiting":
        return f"✋ Press Start to have commit {pull.head[:7]} reviewed. It comes from outside the team."
    if run.row.state == "cancelled":
        return f"⏸️ Cancelled. No push is reviewed until someone presses Resume, now for {pull.head[:7]}."
    if not verdicts.settled(run):
        return f"⏳ Reviewing commit {pull.head[:7]}."
    return verdicts.verdict_of(run, pull).headline


def head(run: Run, pull: Pull, headline: str, buttons: Sequence[Block]) -> Message:
    title = b.clip(pull.card().text, 200)
    about = b.words(f"\nBy {pull.author}, into {b.clip(pull.base.branch, 60)}, at {pull.head[:7]}")
    parts = [b.paragraph(b.words(headline, "bold"), b.words("\n"), b.link(pull.url, title), about)]
    if verdicts.settled(run):
        parts += _verdict(verdicts.verdict_of(run, pull))
    stored, facts = verdicts.stored(run), [run.subject.name]
    if stored and (place := run.places.get(stored.name)) and place.url:
        parts.append(b.paragraph(b.link(place.url, "The comment on GitHub")))
    if not run.working() and (cost := cost_of(run.session, run.row.id)):
        facts.append(f"Cost so far: {dollars(cost)}")
    if run.manual:
        facts.append("One agent alone: nothing is written on GitHub")
    controls = () if run.ended else buttons
    blocks = [
        b.rich(*parts),
        *_stops(run),
        *waiting.notes(run),
        b.context(b.plain("  ·  ".join(facts))),
        *b.actions(*controls),
    ]
    return Message(f"{headline} {title}", blocks)


def page(run: Run, card_views: Sequence[CardView], number: int, of: int) -> Message:
    """Once the pull request is over, its comment is left alone, so there is nothing to decide."""
    title = "What the agents found" + (f" ({number} of {of})" if of > 1 else "")
    blocks = [b.header(title)]
    for agent, theirs in groupby(
        card_views, key=lambda card_view: run.title(run.attempts[card_view.row.step_id or 0])
    ):
        blocks += [b.DIVIDER, b.context(b.plain(agent))]
        blocks += [
            block
            for card_view in theirs
            for block in ([body(run, card_view)] if run.ended else card(run, card_view))
        ]
    if not card_views:
        over = run.ended or verdicts.settled(run)
        blocks.append(
            b.context(
                b.plain(f"No {'more ' * (number > 1)}cards for the latest commit{'' if over else ' yet'}.")
            )
        )
    return Message(title, blocks)


def _verdict(verdict: Verdict) -> Iterator[Block]:
    yield b.bullets(
        [
            b.paragraph(
                b.words(f"{part.title}: ", "bold"),
                b.words(f"{part.tally}. {part.cause if part.outcome == 'not checked' else ''}".strip()),
            )
            for part in verdict.parts
        ]
    )
    if verdict.chain:
        yield b.paragraph(b.words(" → ".join(verdict.chain)))
    if verdict.meets_because:
        yield b.quote(b.words(b.clip(verdict.meets_because, 500)))
    yield from (b.paragraph(b.words(f"⚠️ {gap}", "italic")) for gap in verdict.gaps)


def _stops(run: Run) -> Iterator[Block]:
    """Here and not in the thread, where one outage would make a message for each agent at each push."""
    for step in run.steps():
        if step.state in STOPPED:
            title, held = run.title(step) if step.agent else "The comment on GitHub", step.state == "held"
            text = f"⏸️ {title} waits for your go-ahead." if held else f"❌ {title} failed."
            again = b.button("Continue" if held else "Retry", "again", run.row.id, step.id, style="primary")
            yield b.section(b.plain(f"{text} {b.clip(step.says or '', 500)}"), again)
