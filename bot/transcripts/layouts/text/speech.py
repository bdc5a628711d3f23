"""Gathers the rows between a file's header and footer into turns."""

from collections.abc import Sequence

from bot.transcripts import markup, names, stamps, times
from bot.transcripts.layouts.text import notices, sections
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.stamps import Stamp
from bot.transcripts.turns import Kind, Turn

_FASTEST = 8  # Words a second.


def gather(habits: Habits, span: range, notes: bool = False, signed: bool = False) -> list[Turn]:
    """Return the turns in these rows. A file is `signed` if it says that a tool transcribed it."""
    return _Gatherer(habits, Kind.TYPED if notes else _kind(habits, signed), notes).turns(span)


def _kind(habits: Habits, signed: bool) -> Kind:
    first = next((head.stamp for head in habits.heads.values() if head.stamp), None)
    lengths = {round(stamp.end - stamp.start, 3) for stamp in habits.markers.values() if stamp.end}
    # Meet shows every chat message for the same time.
    if (first and first.of_day) or (len(lengths) == 1 and habits.heads and not habits.words_below):
        return Kind.MESSAGE
    if habits.timed:
        return Kind.TYPED if first and not (habits.words_below or first.end) else Kind.CAPTION
    return Kind.CAPTION if habits.markers or signed else Kind.TYPED


class _Gatherer:
    """Walks down the rows. A row with no name continues the turn, until a heading ends it."""

    def __init__(self, habits: Habits, kind: Kind, notes: bool) -> None:
        self._habits, self._kind, self._notes = habits, kind, notes
        self._turns: list[Turn] = []
        self._stamps: list[Stamp] = []
        self._open: Turn | None = None
        self._head: Head | None = None
        self._marker: Stamp | None = None
        self._heading: int | None = None
        self._owns_list = False

    def turns(self, span: range) -> list[Turn]:
        habits, at = self._habits, span.start
        while at < span.stop:
            if head := habits.heads.get(at):
                self._begin(head.name, head.stamp or self._marker)
                self._add(head.words)
                self._head, self._heading, self._owns_list = head, None, not head.words
            elif stamp := habits.markers.get(at):
                self._mark(at, stamp)
            elif sections.is_heading(habits, at):
                self._open, self._heading = None, at
            elif self._notes or not notices.is_notice(habits, at):
                self._go_on(at)
            at = head.end if head else at + 1
        _count_from_the_start(self._turns, self._stamps)
        return self._turns

    def _begin(self, speaker: str | None, stamp: Stamp | None, kind: Kind | None = None) -> None:
        kind = kind or self._kind
        end = stamp.end if stamp and kind is not Kind.MESSAGE else None
        self._open = Turn(speaker, [], stamp.start if stamp else None, end, kind)
        self._turns.append(self._open)
        self._stamps += [stamp] if stamp else []
        if self._marker and self._marker.end:
            self._marker = None

    def _add(self, words: str) -> None:
        if self._open and words:
            words = words if self._open.rows else words.removeprefix(f"{self._open.speaker}: ")
            self._open.rows.append(stamps.INLINE.sub("", words))

    def _mark(self, at: int, stamp: Stamp) -> None:
        habits, turn = self._habits, self._open
        self._marker, self._heading = stamp, None
        if turn and turn.start is None and (not turn.rows or _times_come_last(habits)):
            turn.start, turn.end, self._marker = stamp.start, stamp.end, None
            self._stamps.append(stamp)
        elif habits.timed or stamp.end:
            # Where a name and its time share a row, a bare time is a voice with no name, except in a chat.
            bare = habits.rows[at].masked[0] == "\1" and self._head and self._head.end == self._head.at + 1
            same = stamp.end is None and (self._kind is Kind.MESSAGE or not bare)
            if at + 1 not in habits.heads:
                self._begin(turn.speaker if turn and same else None, stamp)

    def _go_on(self, at: int) -> None:
        habits, turn, row = self._habits, self._open, self._habits.rows[at]
        listed = markup.is_bullet(row.text)
        words = markup.plain(row.text) if self._notes else markup.without_bullet(row.text.removeprefix("> "))
        if self._heading is not None:
            if not self._notes and (listed or _opens_summary(habits, self._heading)):
                return
            self._leave_heading(habits.rows[self._heading].text)
        if timed := habits.timed_words(at):
            self._begin(turn.speaker if turn and habits.words_below else None, timed[0])
            words = timed[1]
        elif listed:
            self._owns_list |= habits.timed or bool(turn and turn.rows and turn.rows[-1].endswith(":"))
            owner = turn if turn and self._owns_list else Turn(None)
            self._begin(owner.speaker, None, Kind.MESSAGE)
            self._turns[-1].start = owner.start
        elif turn is None or self._may_be_another_voice(at):
            self._begin(None, self._marker)
        self._add(words)

    def _leave_heading(self, title: str) -> None:
        """In notes, a heading says what the entries below it are, so it is kept with them."""
        if self._notes and not markup.is_rule(title):
            self._turns.append(Turn(None, [markup.plain(title)], kind=Kind.MESSAGE))
        self._heading = None

    def _may_be_another_voice(self, at: int) -> bool:
        """Return whether a row such as `Tech lead: Fine.` may be someone else's, or a note-taker's own."""
        habits, row = self._habits, self._habits.rows[at]
        if habits.words_below:
            return False
        if self._notes and (row.apart or (habits.bulleted and not row.text[0].isspace())):
            return True
        label = names.split_label(markup.bare(row.text))
        if label is None:
            return False
        if names.is_heading(label[0]):
            return row.apart or self._notes
        finished = row.apart or habits.is_finished(at - 1) or self._notes
        return finished and len(label[0].split()) <= 3 and (label[1][:1].isupper() or self._notes)


def _opens_summary(habits: Habits, at: int) -> bool:
    return sections.opens_summary(habits, at) or sections.opens_outcomes(habits, at)


def _times_come_last(habits: Habits) -> bool:
    first_head, first_marker = next(iter(habits.heads), 0), next(iter(habits.markers))
    return first_head < first_marker and len(habits.markers) >= len(habits.heads)


def _count_from_the_start(turns: Sequence[Turn], written: Sequence[Stamp]) -> None:
    """Make times of day count from the first turn.

    "9:01" is one if the words could not be said in so few seconds.
    """
    if written and all(stamp.short for stamp in written) and 6 * 60 <= written[0].start < 24 * 60:
        words = sum(len(turn.text.split()) for turn in turns[:-1])
        if written[-1].start - written[0].start < max(words / _FASTEST, 2 * (len(written) - 1)):
            for turn in turns:
                turn.start, turn.end = turn.start and turn.start * 60, None
    if any(stamp.of_day for stamp in written[:1]):
        # A chat writes "9:01 AM" for a sender's first message, and "9:02" for the next.
        short = {stamp.start for stamp in written if stamp.short}
        for turn in turns:
            turn.start = None if turn.start in short else turn.start
    if any(stamp.of_day for stamp in written[:1]) or times.is_time_of_day(turns):
        for turn in turns:
            turn.end = None
        times.count_from_first(turns)
