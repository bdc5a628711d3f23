"""A thread with a card for each item: that of a logged decision, a trial, or a meeting from before recaps."""

from agents.records.item import Item
from bot.engine.editable import addable
from bot.features.meetings.slack.pickers import pickers
from bot.slack import blocks as b
from bot.slack import status
from bot.slack.blocks import Block, Message
from bot.slack.layouts import Layout
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import STATUS, Part, Parts


class CardLayout(Layout):
    def messages(self) -> Parts:
        run, kinds = self.run, self.kinds()
        items = [kind for kind in kinds if issubclass(kind, Item)]
        parts = {STATUS: Part(self.status())} | masked_notice(run)
        for kind in kinds:
            if kind not in items:
                parts |= self.pages(kind)
        parts |= self.checks()
        for item in sorted(items, key=lambda kind: kind not in run.routing.gates):
            add = b.button(f"Add a missed {item.kind}", "add", run.row.id, item.kind)
            parts |= self.pages(item, [add] if item in addable(run) else [], wait=True)
        return parts | self.stops() | self.news() | self.stale_notices()

    def status(self) -> Message:
        run = self.run
        return status.message(
            run, self.headline(), [*pickers(run), *status.progress(run)], self.run_buttons()
        )

    def run_buttons(self) -> list[Block]:
        run = self.run
        may_add = run.row.state == "active" and not run.working() and addable(run)
        add = [b.button("Add a missed item", "add", run.row.id)] if may_add else []
        return [*add, *super().run_buttons()]
