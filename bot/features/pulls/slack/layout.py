"""A pull request's thread: its verdict, then its agents' cards. Each push redraws the same messages."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from agents.records.pull import Pull
from agents.records.verdict import Verdict
from agents.text import dollars
from bot.engine.card_views import CardView, CardViews
from bot.engine.run import STOPPED, Run
from bot.features.pulls import verdicts
from bot.slack import blocks as b
from bot.slack import status
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import CardHook
from bot.slack.cards import body
from bot.slack.layouts import Layout
from bot.slack.parts import STATUS, Part, Parts, documents, paginate
from bot.slack.shared_warnings import SharedWarnings
from bot.store.calls import cost_of


class _FindingCards(CardHook):
    """Says what rejecting a finding does here, where there is a comment and no fix to drop."""

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        if card_view.record.on_reject != "drop fix" or run.manual:
            return usual
        return ["Reject takes it off the comment, for this push and later ones."]


class PullLayout(Layout):
    """Draws a review. Once the pull request is forgotten, what is left of its run has the usual layout."""

    card_hook = _FindingCards()

    def messages(self) -> Parts:
        run = self.run
        if not verdicts.pull_of(run):
            return super().messages()
        # Nothing is posted until there is something to act on.
        ready = not run.ended and (verdicts.settled(run) or run.row.state != "active")
        by_name = {view.row.name: view for view in self.cards}
        rows = (row for step in run.steps(run.first_leg) for row in verdicts.cards_of(run, step))
        shown = [by_name[row.name] for row in rows if row.name in by_name]
        # The last commit's pages and files keep their places, or each push would post them anew.
        previous = () if run.ended or verdicts.settled(run) else verdicts.previous_cards(run)
        awaited = [view for view in map(CardViews(run).of, previous) if not view.record.quiet]
        pages = paginate(run, shown)
        pages += [[]] * (max(len(paginate(run, [*shown, *awaited])), 1) - len(pages))
        parts = {STATUS: Part(self.status(), ready)}
        for number, page in enumerate(pages, 1):
            parts[f"cards {number}"] = Part(self._page(page, number, len(pages)), ready and bool(page))
        return parts | documents(awaited, ready=False) | documents(shown, ready)

    def headline(self) -> str:
        run = self.run
        if not (pull := verdicts.pull_of(run)):
            return super().headline()
        if news := [run.read(row) for row in run.records.values() if run.read(row).news]:
            return news[-1].card().text
        if run.row.state == "waiting":
            return f"✋ Press Start to have commit {pull.head[:7]} reviewed. It comes from outside the team."
        if run.row.state == "cancelled":
            return f"⏸️ Cancelled. No push is reviewed until someone presses Resume, now for {pull.head[:7]}."
        if not verdicts.settled(run):
            return f"⏳ Reviewing commit {pull.head[:7]}."
        return verdicts.verdict_of(run, pull).headline

    def status(self) -> Message:
        pull = verdicts.pull_of(self.run)
        return _status(self.run, pull, self.headline(), self.run_buttons()) if pull else super().status()

    def start_button(self) -> Block:
        """Cover only the commit that is shown, as others can push before the button is pressed."""
        return status.start_button(self.run, self.run.subject.hash)

    def _page(self, cards: Sequence[CardView], number: int, total: int) -> Message:
        run, title = self.run, "What the agents found" + (f" ({number} of {total})" if total > 1 else "")
        shared = SharedWarnings.of(cards)
        blocks = [b.header(title), *shared.blocks]
        for agent, views in groupby(cards, key=lambda view: run.title(run.attempts[view.row.step_id or 0])):
            blocks += [b.DIVIDER, b.context(b.plain(agent))]
            for view in views:
                # Once the pull request is over its comment is left alone, so there is nothing to decide.
                blocks += [body(run, view, shared.said)] if run.ended else self.card(view, shared.said)
        if not cards:
            yet = "" if run.ended or verdicts.settled(run) else " yet"
            blocks.append(b.context(b.plain(f"No {'more ' * (number > 1)}cards for the latest commit{yet}.")))
        return Message(title, blocks)


def _status(run: Run, pull: Pull, headline: str, buttons: Sequence[Block]) -> Message:
    title = b.clip(pull.card().text, 200)
    about = b.words(f"\nBy {pull.author}, into {b.clip(pull.base.branch, 60)}, at {pull.head[:7]}")
    parts = [b.paragraph(b.words(headline, "bold"), b.words("\n"), b.link(pull.url, title), about)]
    if verdicts.settled(run):
        parts += _verdict(verdicts.verdict_of(run, pull))
    stored, facts = verdicts.verdict_row(run), [run.subject.name]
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
        *status.outage_notes(run),
        b.context(b.plain("  ·  ".join(facts))),
        *b.actions(*controls),
    ]
    return Message(f"{headline} {title}", blocks)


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
    """Draw the stopped steps. As messages of their own, an outage would make one per agent and push."""
    for step in run.steps():
        if step.state in STOPPED:
            title, held = run.title(step) if step.agent else "The comment on GitHub", step.state == "held"
            text = f"⏸️ {title} waits for your go-ahead." if held else f"❌ {title} failed."
            again = b.button("Continue" if held else "Retry", "again", run.row.id, step.id, style="primary")
            yield b.section(b.plain(f"{text} {b.clip(step.says or '', 500)}"), again)
