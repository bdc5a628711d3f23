"""A pull request's thread, which keeps its messages from one push to the next."""

from collections.abc import Sequence

from bot.engine.card_views import CardView, CardViews
from bot.engine.run import Run
from bot.features.pulls import messages, verdicts
from bot.slack.parts import STATUS, Part, files, paged
from bot.slack.status import status


def thread(run: Run, card_views: Sequence[CardView], cards: Sequence[CardView]) -> dict[str, Part]:
    """Nothing is posted until there is something to act on. Later pushes redraw the same messages."""
    ready = not run.ended and (verdicts.settled(run) or run.row.state != "active")
    by_name = {card_view.row.name: card_view for card_view in cards}
    rows = (row for step in run.steps(run.first_leg) for row in verdicts.cards_of(run, step))
    shown = [by_name[row.name] for row in rows if row.name in by_name]
    # The last commit's pages and files keep their places, or each push would delete them and post them anew.
    leaving = () if run.ended or verdicts.settled(run) else verdicts.outgoing(run)
    awaited = [card_view for card_view in map(CardViews(run).of, leaving) if not card_view.record.quiet]
    pages = paged(run, shown)
    pages += [[]] * (max(len(paged(run, [*shown, *awaited])), 1) - len(pages))
    parts = {STATUS: Part(status(run, card_views), ready)}
    for number, page in enumerate(pages, 1):
        message = messages.page(run, page, number, len(pages))
        parts[f"cards {number}"] = Part(message, ready and bool(page))
    parts.update((name, Part(file.message, ready=False)) for name, file in files(awaited))
    parts.update((name, Part(file.message, ready)) for name, file in files(shown))
    return parts
