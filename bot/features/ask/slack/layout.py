"""The messages that answer a question."""

from bot.slack import blocks as b
from bot.slack import status
from bot.slack.layouts import OccasionLayout
from bot.slack.parts import APART, STATUS, Part, Parts
from bot.store.runs import is_direct

WORKING = "⏳ Working on it…"


class InquiryLayout(OccasionLayout):
    def messages(self) -> Parts:
        run, parts = self.run, super().messages()
        if run.working() and not self.cards:
            # A message of its own, so that the answer is a new one: it notifies whoever asked, and does not
            # wait for Slack's limit on updates, which a meeting's cards may be using up.
            parts[f"{APART}waiting"] = Part(b.notice(next(iter(status.outages(run)), WORKING)))
        if is_direct(run.row.channel):
            # Nobody looks for the rest of an answer in a DM's thread.
            return {
                name if name == STATUS else APART + name.removeprefix(APART): parts[name] for name in parts
            }
        return parts
