"""The messages that answer a question."""

from collections.abc import Collection

from agents.knowledge.answers.plain import keyword_in
from agents.records.answer import Answer
from agents.records.inquiry import Inquiry
from bot.engine.card_views import CardView
from bot.features.ask.slack import answer_card
from bot.slack import blocks as b
from bot.slack import listings, status
from bot.slack.blocks import Block
from bot.slack.layouts import OccasionLayout
from bot.slack.listings import Listing
from bot.slack.parts import APART, STATUS, Part, Parts
from bot.store.runs import is_direct

WORKING = "⏳ Working on it…"
SOURCES = "sources"


class InquiryLayout(OccasionLayout):
    def messages(self) -> Parts:
        run, parts = self.run, super().messages()
        inquiry = run.read(run.subject)
        # Slack takes one post a second, so a notice would only delay an answer that needs no model.
        at_once = isinstance(inquiry, Inquiry) and keyword_in(inquiry.question) and not status.outages(run)
        if run.working() and not (self.cards or at_once):
            # A message of its own, so that the answer is a new one: it notifies whoever asked, and does not
            # wait for Slack's limit on updates, which a meeting's cards may be using up.
            parts[f"{APART}waiting"] = Part(b.notice(next(iter(status.outages(run)), WORKING)))
        if is_direct(run.row.channel):
            # Nobody looks for the rest of an answer in a DM's thread.
            return {
                name if name == STATUS else APART + name.removeprefix(APART): parts[name] for name in parts
            }
        return parts

    def card(self, card_view: CardView, said: Collection[str] = ()) -> list[Block]:
        answer = card_view.record
        if not isinstance(answer, Answer) or card_view.row.state == "rejected":
            return super().card(card_view, said)
        controls = self.controls(card_view)
        folded = [listings.button("Sources", self.run, SOURCES)] if answer.sources else []
        return [
            answer_card.body(card_view, answer),
            *b.actions(*folded, *controls.buttons()),
            b.context(b.plain(card_view.row.name), *controls.remarks()),
        ]

    def listing(self, name: str) -> Listing:
        if name != SOURCES:
            return super().listing(name)
        return Listing(
            "Sources", [one for one in self.cards if one.row.state != "rejected"], answer_card.sources
        )
