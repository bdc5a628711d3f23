"""Keeps a task's thread short when feedback or a merge has sent its branch round again."""

from collections.abc import Sequence

from agents.records.findings import Review
from agents.records.merge import BaseMoved
from agents.records.pull_request import PullRequest
from agents.records.task import Feedback
from agents.ship.tester import CheckResult
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.engine.walk import WRITE
from bot.routing import Approved, name_of
from bot.slack import blocks as b
from bot.slack import listings, status
from bot.slack.blocks import Block

REASONS = {
    name_of(Approved(Feedback)): "Fixing {}:",
    name_of(Approved(BaseMoved)): "Bringing the branch up to date ({}):",
}


def step_lines(run: Run) -> list[str]:
    """Return the latest round's steps. Of earlier rounds and of pushes, only what is undone is listed."""
    pushes = {leg.id for leg in run.legs.values() if leg.trigger == WRITE}
    if not (rounds := [leg for leg in run.legs.values() if leg.trigger in REASONS]):
        return status.step_lines(run, with_cost=True, brief=pushes)
    latest = rounds[-1]
    earlier = {leg_id for leg_id in run.legs if leg_id < latest.id}
    lines = status.step_lines(run, with_cost=True, brief=pushes | earlier)
    return [REASONS[latest.trigger].format(latest.subject), *lines]


def split(page: Sequence[CardView]) -> tuple[list[CardView], list[CardView]]:
    """Return the page's cards that a later round has made again, and the others."""
    latest = max((view.row.leg_id or 0 for view in page), default=0)

    def is_outdated(view: CardView) -> bool:
        waits = view.row.gate and view.row.state == "open"
        repeated = isinstance(view.record, Review | CheckResult | PullRequest)
        return repeated and (view.row.leg_id or latest) < latest and not waits

    return [*filter(is_outdated, page)], [view for view in page if not is_outdated(view)]


def line(run: Run, card_view: CardView) -> Block:
    """Draw an outdated card as one line, with a button that opens it whole."""
    name = card_view.row.name
    text = "  ·  ".join((name, *card_view.card.labels, "an earlier round"))
    return b.section(b.plain(text), listings.button("Open", run, name))
