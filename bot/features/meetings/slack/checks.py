"""A meeting's Checks message: a line for each checker, and one for the drafts that were set aside."""

from collections.abc import Iterator, Sequence

from agents.base import Checker
from agents.text import counted
from bot.engine.card_views import CardView
from bot.engine.run import WORKING, Check
from bot.slack import blocks as b
from bot.slack import listings, stops
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import by
from bot.slack.layouts import ASIDE, Layout, approve_all_button
from bot.slack.listings import Listing
from bot.slack.shared_warnings import SharedWarnings
from bot.store.tables import StepRow

NAME = "checks"
"""The name of the message, and of its listing."""
MARKS = {"approved": "✅ ", "rejected": "🚫 "}
CAUSE_LENGTH = 500


class Checks:
    def __init__(self, layout: Layout) -> None:
        run = self._run = layout.run
        self._layout = layout
        self._steps = [step for step in run.steps(run.first_leg) if isinstance(run.agent(step), Checker)]
        made = {view.row.step_id: view for view in layout.card_views if isinstance(view.record, Check)}
        self._results = {step: made[step.id] for step in self._steps if step.id in made}

    def message(self, heading: Sequence[Block]) -> Message | None:
        results = list(self._results.values())
        lines = list(self._lines())
        blocks = [*([b.rich(*lines)] if lines else []), *self._failures(), *self._set_aside()]
        if not blocks:
            return None
        approvers = dict.fromkeys(
            view.review.by for view in results if view.review and view.row.state == "approved"
        )
        notes = [b.context(*(by("Approved", person) for person in approvers))] if approvers else []
        shared = SharedWarnings.of(results, least=1)
        return Message("Checks", [*heading, *shared.blocks, *blocks, *b.actions(*self._buttons()), *notes])

    def listing(self) -> Listing:
        lead = b.context(b.plain("Rejecting a check takes its notes off the undecided cards."))
        return Listing(
            "Which check?", list(self._results.values()), lambda page: [lead, *self._layout.page(page)]
        )

    def _lines(self) -> Iterator[Block]:
        for step, view in self._results.items():
            yield _line(f"{MARKS.get(view.row.state, '')}{self._run.title(step)}", _findings(view))
        for step in self._steps:
            if step.state in WORKING:
                yield _line(self._run.title(step), "⏳ waiting or running")
        if skipped := [step for step in self._steps if step.state == "skipped"]:
            causes = " ".join(dict.fromkeys(step.says for step in skipped if step.says))
            yield _line(
                ", ".join(map(self._run.title, skipped)), f"not checked. {b.clip(causes, CAUSE_LENGTH)}"
            )

    def _failures(self) -> list[Block]:
        return [self._failure(step) for step in self._steps if step.state == "failed"]

    def _failure(self, step: StepRow) -> Block:
        text = f"{stops.HEADLINES['failed'].format(self._run.title(step))} {step.says or ''}"
        return b.section(b.plain(b.clip(text, CAUSE_LENGTH)), *stops.buttons(step))

    def _set_aside(self) -> list[Block]:
        count = sum(view.row.state == "aside" for view in self._layout.card_views)
        line = b.plain(f"{counted(count, 'draft')} set aside")
        return [b.section(line, listings.button("Open", self._run, ASIDE))] if count else []

    def _buttons(self) -> list[Block]:
        run, results = self._run, list(self._results.values())
        if not any(view.row.state == "open" for view in results):
            return [listings.button("Change…", run, NAME)] if results else []
        return [*approve_all_button(run, results, "Approve"), listings.button("Reject…", run, NAME)]


def _line(title: str, text: str) -> Block:
    return b.paragraph(b.words(f"{title}: ", "bold"), b.words(text.strip()))


def _findings(view: CardView) -> str:
    assert isinstance(view.record, Check)
    return ", ".join(f"{count} {finding}" for finding, count in view.record.findings) or "no findings"
