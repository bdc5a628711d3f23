"""The one message for a channel's imported meetings, and the list of them that it opens."""

from collections.abc import Iterator, Sequence

from agents.text import counted, day
from bot.features.meetings.history import PastMeeting, open_for_review, past_meetings
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack import listings
from bot.slack.blocks import Block, Message
from bot.slack.interactions import RunButton
from bot.slack.layouts import Layout
from bot.slack.listings import Listing
from bot.slack.parts import STATUS, Part, Parts

REVIEW = "review-past"
BUTTON = RunButton(Permission.START, lambda click: open_for_review(click.service, click.run))

PER_PAGE = 20
ABOUT = (
    "Ask me about them, and I will check new meetings against them. "
    "They count as only said: importing approves nothing, and nothing here waits for anyone."
)
ON_REVIEW = (
    "This posts its recap here and checks it against today's records. "
    "Its key items then wait for review, as a new meeting's do. No owner gets a message."
)
CHECK_DATE = " Its date is assumed: correct it under Details first, as the later meeting's word counts."
ON_FORGET = "This erases the transcript of {} and all its drafts, for good. Approved records stay."


class DormantLayout(Layout):
    """An imported meeting that nobody has opened has no messages."""

    def messages(self) -> Parts:
        return {}

    def direct_messages(self) -> Parts:
        return {}


class HistoryLayout(Layout):
    def messages(self) -> Parts:
        if not (meetings := self._meetings()):
            return {}
        span = " to ".join(dict.fromkeys((day(meetings[0].held), day(meetings[-1].held))))
        lead = f"📚 {counted(len(meetings), 'past meeting')} imported"
        blocks = [b.rich(b.paragraph(b.words(lead, "bold"), b.words(f" · {span}\n{ABOUT}")))]
        if unread := sum(one.dormant and not one.read for one in meetings):
            how = "Run countersign import again to finish."
            blocks.append(
                b.context(b.plain(f"⚠️ {unread} of them can be searched, but not compared yet. {how}"))
            )
        return {
            STATUS: Part(Message(lead, [*blocks, *b.actions(listings.button("Browse", self.run, "past"))]))
        }

    def listing(self, name: str) -> Listing:
        return Listing("Past meetings", self._meetings()[::-1], self._page, PER_PAGE)

    def _meetings(self) -> list[PastMeeting]:
        forgotten = self.run.row.state == "forgotten"
        return [] if forgotten else past_meetings(self.run.session, self.run.row.channel)

    def _page(self, meetings: Sequence[PastMeeting]) -> list[Block]:
        blocks = [block for meeting in meetings for block in _lines(meeting)]
        return blocks or [b.section(b.plain("There are none."))]


def _lines(meeting: PastMeeting) -> Iterator[Block]:
    held = day(meeting.held) + " (assumed)" * meeting.date_assumed
    about = f" · {held} · {meeting.name}" + " · its recap is in the channel" * (not meeting.dormant)
    yield b.rich(b.paragraph(b.words(meeting.title, "bold"), b.words(about)))
    review = b.button("Review", REVIEW, meeting.run, confirm=ON_REVIEW + CHECK_DATE * meeting.date_assumed)
    forget = b.button("Forget", "forget", meeting.run, confirm=ON_FORGET.format(meeting.name))
    yield from b.actions(*[review] * (meeting.dormant and meeting.read), forget)
