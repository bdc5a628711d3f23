"""Draws a day's summary. Its first message is in the channel, and any others are in that thread.

The answers are drawn from the roll call and not from the agent's record, so that no review, failed call or
running step can hold one back.
"""

from collections.abc import Iterator, Sequence

from agents.records.standup import Answer, Blocker, RollCall, Summary
from agents.text import day
from bot.engine.card_views import CardView
from bot.engine.run import WORKING
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.layouts import OccasionLayout

# Slack allows 50 blocks and about 13,000 characters. The rest is for the heading, the lead and the buttons.
PAGE_BLOCKS = 40
PAGE_SIZE = 9_000
NAMES = 25
"""The most names of absent people in one block."""
ABSENT = {"missing": "No answer yet", "skipped": "Skipped", "away": "Away"}
EXPLANATION = "Reject withdraws any overview, and the answers stay."


class StandupLayout(OccasionLayout):
    def results(self) -> list[Message]:
        """Return the summary's messages. They do not wait for the overview, which is added when it comes."""
        run, roll, card_view = self.run, self.run.read(self.run.subject), next(iter(self.cards), None)
        assert isinstance(roll, RollCall)
        if run.row.state == "forgotten":
            return []
        working = any(step.state in WORKING for step in run.attempts.values())
        first, *rest = _pages(list(_body(run.row.channel, roll)))
        head = [b.header(roll.title), b.context(b.plain(roll.tally)), *_overview(roll, card_view, working)]
        more = [b.section(b.ours("*It goes on in the thread.*"))] * bool(rest)
        blocks = [*head, *first, *more, b.DIVIDER, *self._footer(roll, card_view)]
        messages = [Message(f"{roll.title}: {roll.tally}", blocks)]
        for number, page in enumerate(rest, 2):
            title = f"{roll.title}, part {number}"
            messages.append(Message(title, [b.context(b.plain(title)), *page]))
        return messages

    def _footer(self, roll: RollCall, card_view: CardView | None) -> list[Block]:
        mine = b.button("Add or edit mine", "standup answer", self.run.row.channel, roll.day)
        if card_view is None:
            return b.actions(mine)
        controls = self.controls(card_view)
        explanation = [b.context(b.plain(f"{card_view.row.name}  ·  {EXPLANATION}"))]
        footnote = explanation if card_view.row.state == "open" else controls.footnote()
        return [*b.actions(mine, *controls.buttons()), *footnote]


def _overview(roll: RollCall, card_view: CardView | None, working: bool) -> list[Block]:
    if (
        not card_view
        or card_view.row.state == "rejected"
        or not isinstance(summary := card_view.record, Summary)
    ):
        return []
    if summary.covers != roll.hash and not working:
        return []
    if summary.lead_failure:
        return [b.context(b.plain(b.clip(f"❌ The overview failed. {summary.lead_failure}", 400)))]
    if card_view.row.offline:
        return [b.context(b.plain("Offline: the answers alone, with no overview."))]
    lead = b.paragraph(b.words("Claude's overview: ", "bold"), b.words(summary.lead, "italic"))
    return [b.rich(lead)] if summary.lead else []


def _body(channel: str, roll: RollCall) -> Iterator[Block]:
    if roll.blockers:
        yield b.section(b.ours("*Blockers*"))
        yield from (_blocker(channel, roll, blocker) for blocker in roll.blockers)
        yield from [b.DIVIDER] * bool(roll.answers)
    for answer in roll.answers:
        yield from _answer(answer)
    for why, label in ABSENT.items():
        names = roll.absent(why)
        for start in range(0, len(names), NAMES):
            yield b.context(b.plain(f"{label}: {', '.join(names[start : start + NAMES])}"))


def _blocker(channel: str, roll: RollCall, blocker: Blocker) -> Block:
    since = "" if blocker.since == roll.day else f", since {day(blocker.since)}"
    text, target = f"{blocker.name}{since}: {blocker.text}", (channel, roll.day, blocker.id)
    if blocker.cleared_by:
        cleared = b.plain(f"✅ {text}\nCleared by {blocker.cleared_by}.")
        return b.section(cleared, b.button("Still blocked", "standup unclear", *target))
    return b.section(b.plain(f"🚧 {text}"), b.button("Clear", "standup clear", *target))


def _answer(answer: Answer) -> list[Block]:
    """Draw an answer. Replies are quoted, so that a name typed in one can't pass for another's answer."""
    only = "" if answer.replies else "  answered only about blockers"
    name = b.paragraph(b.words(answer.name, "bold"), b.words(only, "italic"))
    replies = [
        (b.paragraph(b.words(asked, "italic")), b.quote(b.words(text))) for asked, text in answer.replies
    ]
    whole = b.rich(name, *(part for reply in replies for part in reply))
    return [whole] if b.size([whole]) <= PAGE_SIZE else [b.rich(name, *reply) for reply in replies]


def _pages(blocks: Sequence[Block]) -> list[list[Block]]:
    paged: list[list[Block]] = [[]]
    for block in blocks:
        if len(paged[-1]) == PAGE_BLOCKS or (paged[-1] and b.size([*paged[-1], block]) > PAGE_SIZE):
            paged.append([])
        paged[-1].append(block)
    return paged
