"""Shows what was built on a decision or a requirement, before it is reversed and afterwards."""

from collections.abc import Iterator

from agents.interfaces.memory import REPLACING
from agents.records.minutes import Decision
from agents.records.requirement import Requirement
from bot.engine.card_views import CardView
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.queries.builds import Built, built_for
from bot.slack import blocks as b
from bot.slack.blocks import Message
from bot.slack.card_controls import CardHook
from bot.slack.cards import titled_list
from bot.slack.feature import SlackFeature
from bot.slack.parts import Part, Parts

KINDS = (Decision, Requirement)


class _ReversalCard(CardHook):
    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        built = _built(run, card_view.row.name)
        return f"{usual} Built on it: {built.tally}." if built.pulls else usual

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        replaced = [one.other for one in card_view.relations if one.effect and one.binding]
        told = (f"Built on {name}: {built.tally}." for name in replaced if (built := _built(run, name)).pulls)
        return [*usual, *told]


def _notices(engine: Engine, run: Run) -> Parts:
    parts = Parts()
    for name, how in _reversed(run):
        if (built := _built(run, name)).pulls:
            headline = f"⚠️ {name} {how}. Check what was built on it: {built.tally}."
            sections = built.sections(engine.frontend.has_guests(run.row.channel))
            lists = (part for section in sections for part in titled_list(section))
            blocks = [b.rich(b.paragraph(b.words(headline, "bold")), *lists)]
            parts[f"built on {name}"] = Part(Message(headline, blocks))
    return parts


def _reversed(run: Run) -> Iterator[tuple[str, str]]:
    """Yield each record that was withdrawn in this run or replaced from it, with which of the two."""
    for row in run.records.values():
        if row.reviews and isinstance(run.read(row), KINDS):
            once_approved = any(review.verdict == "approved" for review in row.reviews)
            if row.state == "rejected" and once_approved and not run.graph.heir(row.name):
                yield row.name, "was withdrawn"
            for link in run.graph.links(row.name):
                if link.live and link.source == row.name and link.relation in REPLACING:
                    yield link.target, f"was replaced by {row.name}"


def _built(run: Run, name: str) -> Built:
    return built_for(run.graph, run.session, name)


SLACK = SlackFeature(card_hooks=dict.fromkeys(KINDS, _ReversalCard()), notices=_notices)
