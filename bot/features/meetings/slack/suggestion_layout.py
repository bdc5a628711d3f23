"""The thread of a suggestion: one message with its card, and then its checks."""

from bot.slack import blocks as b
from bot.slack import status
from bot.slack.blocks import Message
from bot.slack.layouts import Layout
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import STATUS, Part, Parts


class SuggestionLayout(Layout):
    def messages(self) -> Parts:
        run = self.run
        if run.row.state != "active":
            return super().messages()
        title = run.read(run.subject).card().text
        items = [view for view in self.cards if view.row.leg_id == run.first_leg.id]
        cards = self.page(items) if items else [b.section(b.plain("⏳ Comparing it with the record."))]
        blocks = [b.context(b.plain(f"{run.subject.name}  ·  {title}")), *cards, *status.outage_notes(run)]
        parts = {STATUS: Part(Message(title, blocks), has_results=bool(items))} | masked_notice(run)
        for kind in self.kinds():
            if not any(type(view.record) is kind for view in items):
                parts |= self.pages(kind)
        return parts | self.checks() | self.stops() | self.news() | self.stale_notices()
