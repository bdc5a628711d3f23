"""A meeting's thread: the recap, the requirements, what needs a look, the checks, and what else arises."""

from collections.abc import Sequence
from functools import cached_property, partial

from agents.records.item import Item
from agents.records.minutes import Closure, Minutes
from agents.records.ticket import Ticket
from bot.engine.card_views import CardView
from bot.engine.run import DECIDED, Run
from bot.features.meetings.recaps import has_recap
from bot.features.meetings.slack import details, lines
from bot.features.meetings.slack.card_layout import CardLayout
from bot.features.meetings.slack.history import DormantLayout
from bot.features.meetings.slack.recap import MORE, SMALLER, Recap
from bot.features.meetings.slack.review import Review
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.layouts import Layout, Layouts, approve_all_button
from bot.slack.listings import Listing
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import STATUS, Part, Parts

ON_RECAP = (Minutes, Item, Closure)
PER_PAGE = 20


def layout_of(run: Run, layouts: Layouts) -> Layout:
    if run.dormant:
        return DormantLayout(run, layouts)
    return (MeetingLayout if has_recap(run) else CardLayout)(run, layouts)


class MeetingLayout(Layout):
    cards_on_home = False

    def messages(self) -> Parts:
        recap = Part(self.status(), has_results=self.recap.has_results)
        parts = {STATUS: recap} | masked_notice(self.run) | self._review.messages()
        for kind in self.kinds():
            if not issubclass(kind, (*ON_RECAP, Ticket)):
                parts |= self.pages(kind, wait=True)
        return parts | self.stops() | self.news() | self.stale_notices()

    def status(self) -> Message:
        return self.recap.message()

    def listing(self, name: str) -> Listing:
        if name == details.NAME:
            return Listing("Details", (), lambda _: details.draw(self))
        if name == SMALLER:
            return Listing("Smaller points", self.recap.smaller, self._lines, PER_PAGE)
        if name == MORE:
            return Listing("More key points", self.recap.more, self._lines_to_approve, PER_PAGE)
        if done := [view for view in self.cards if _marks_done(view) == name]:
            return Listing(name, [*super().listing(name).cards, *done], self.page)
        return self._review.listing(name) or super().listing(name)

    @cached_property
    def recap(self) -> Recap:
        cards = [view for view in self.cards if isinstance(view.record, ON_RECAP) and not _marks_done(view)]
        return Recap(self, cards, self._review)

    @cached_property
    def _review(self) -> Review:
        return Review(self)

    def _lines(self, cards: Sequence[CardView]) -> list[Block]:
        blocks = list(lines.under_headings(cards, partial(lines.in_modal, self)))
        return blocks or [b.section(b.plain("There are none."))]

    def _lines_to_approve(self, cards: Sequence[CardView]) -> list[Block]:
        approve = approve_all_button(self.run, cards, "Approve these {}", "primary")
        return [*self._lines(cards), *b.actions(*approve)]


def _marks_done(view: CardView) -> str | None:
    """Return the action on which someone pressed Done, if this is that closure. It opens with the action."""
    record, row = view.record, view.row
    return record.item if isinstance(record, Closure) and not row.step_id and row.state in DECIDED else None
