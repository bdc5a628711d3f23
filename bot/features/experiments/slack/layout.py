"""Draws an open decision: its card with its progress, and a separate message for each outcome."""

from dataclasses import replace

from agents.records.experiments import Attachment, OpenDecision, Progress
from agents.records.minutes import Decision
from agents.records.publication import Publication
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack import status
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import CardHook, is_private
from bot.slack.cards import titled_list
from bot.slack.layouts import OccasionLayout
from bot.slack.parts import APART, STATUS, Part, Parts
from bot.store import privacy
from bot.store.links import was_approved


class OpenDecisionLayout(OccasionLayout):
    def messages(self) -> Parts:
        decision = next((view for view in self.card_views if isinstance(view.record, OpenDecision)), None)
        if decision is None:
            return super().messages()
        outcomes = {
            APART + view.row.name: Part(self._outcome(view))
            for view in self.card_views
            if isinstance(view.record, Decision)
        }
        return {STATUS: Part(self._decision(decision))} | outcomes | self.pages(Publication) | self.stops()

    def _decision(self, decision: CardView) -> Message:
        # A relation quotes the latest revision, and words that nobody approved did not close the decision.
        unapproved = {view.row.name for view in self.card_views if view.row.state != "approved"}
        relations = (
            replace(relation, text=None) if relation.other in unapproved else relation
            for relation in decision.relations
        )
        card = self.card(replace(decision, relations=tuple(relations)))
        progress = (_progress(view.record) for view in self.card_views if isinstance(view.record, Progress))
        blocks = [*card, *progress, *status.outage_notes(self.run)]
        return Message(f"{decision.row.name}: {decision.card.text}", blocks)

    def _outcome(self, outcome: CardView) -> Message:
        run, headline = self.run, _headline(self.run, outcome)
        line = [b.words(headline, "bold")]
        if outcome.row in run.waits_at and not was_approved(outcome.row):
            request = b.words(", approve this outcome, or reword it with Edit.")
            line += [b.words(" "), b.user(run.row.started_by), request]
        return Message(f"{headline} {outcome.card.text}", [b.rich(b.paragraph(*line)), *self.card(outcome)])


class ResultsCard(CardHook):
    """Says whether results will count, when their decision is in another channel."""

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        assert isinstance(card_view.record, Attachment)
        decision = run.graph.row(card_view.record.decision)
        if not decision or privacy.channel_of(run.session, decision) == run.row.channel:
            return usual
        effect = (
            "leaves it here: a private channel's results don't count in another's decision"
            if is_private(run)
            else "has it count in that decision's channel"
        )
        return [f"Approve {effect}.", *usual]


def _progress(progress: Progress) -> Block:
    card = progress.card()
    lead = b.paragraph(b.words(f"{card.title}: ", "bold"), b.words(card.text))
    return b.rich(lead, *(part for section in card.sections for part in titled_list(section)))


def _headline(run: Run, outcome: CardView) -> str:
    row = outcome.row
    if was_approved(row) and row.state != "approved":
        return "✅ Decided. An edit waits for approval."
    if row.state == "open":
        changed = "⏸️ No longer ready: the criteria or the figures have changed."
        return changed if run.stale(row) else "👉 Ready to decide."
    return "✅ Decided." if row.state == "approved" else "🚫 Not this one. The decision is still open."
