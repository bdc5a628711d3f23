"""A meeting's approved minutes for people outside Slack, as plain text and as a Word document."""

import datetime as dt
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.interfaces.memory import Entry, Memory
from agents.knowledge.approved_minutes import approved_minutes, came_of_the_meeting, minuted
from agents.records import Record
from agents.records.meeting import PARTIAL
from agents.records.minutes import Action, Closure, Decision, Minutes, Question
from agents.records.requirement import Requirement
from agents.records.transcript import FROM_NOTES
from agents.text import counted, day
from agents.text.credentials import masked
from bot.engine.card_views import CardViews
from bot.engine.run import Refused
from bot.features.meetings.recaps import meeting_of
from bot.queries.memory import ProjectMemory
from bot.service import Service
from bot.store.tables import RunRow

LISTED = (Decision, Action, Requirement, Question, Closure)

_NOT_TEXT = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
"""What a Word document can't hold, and nobody can read."""


@dataclass(frozen=True)
class SharedMinutes:
    title: str
    date: dt.date
    speakers: tuple[str, ...]
    from_notes: bool
    summary: tuple[str, ...]
    """Its paragraphs."""
    lists: dict[str, list[str]]
    """The lines under each heading."""
    caveats: tuple[str, ...]
    """What the person who shares them should know. It is no part of the minutes."""

    @property
    def text(self) -> str:
        lists = ("\n".join((name, *(f"- {line}" for line in lines))) for name, lines in self.lists.items())
        return "\n\n".join(("\n".join((self.title, *self._about)), *self.summary, *lists))

    @property
    def file_name(self) -> str:
        name = " ".join(re.sub(r"[^\w.,'’&()-]", " ", self.title).split())[:60].strip(". ")
        return f"{self.date} {name} minutes.docx" if name else f"{self.date} minutes.docx"

    def docx(self) -> bytes:
        import docx

        document, file = docx.Document(), io.BytesIO()
        properties = document.core_properties
        properties.title, properties.author, properties.comments = self.title, "Countersign", ""
        properties.created = properties.modified = dt.datetime.now(dt.UTC)
        document.add_heading(self.title, 0)
        document.add_paragraph().add_run("\n".join(self._about), "Subtle Emphasis")
        for paragraph in self.summary:
            document.add_paragraph(paragraph)
        for heading, lines in self.lists.items():
            document.add_heading(heading, 1)
            for line in lines:
                document.add_paragraph(line, "List Bullet")
        document.save(file)
        return file.getvalue()

    @property
    def _about(self) -> list[str]:
        if self.from_notes:
            return [day(self.date), FROM_NOTES.capitalize()]
        return [day(self.date), *([f"Spoke: {', '.join(self.speakers)}"] if self.speakers else [])]


def shared_minutes(service: Service, run_row: RunRow) -> SharedMinutes:
    """Return what stands approved of a meeting. Refuse if nothing does, or if the viewer may not see it."""
    with service.view(run_row) as run:
        meeting, withheld = (
            meeting_of(run),
            {one.row.name: one.withheld for one in CardViews(run).all(Minutes)},
        )
    memory = ProjectMemory(service.engine, run_row.channel)
    entries = memory.of_run(run_row.id)
    minutes, items = approved_minutes(entries), minuted(entries)
    lists = {
        kind.plural: [_readable(_line(one, memory)) for one in items if isinstance(one.record, kind)]
        for kind in LISTED
    }
    summary = tuple(filter(None, map(_readable, _paragraphs(minutes)))) if minutes else ()
    if not (summary or items):
        raise Refused("Nothing of this meeting stands approved, so there are no minutes to share yet.")
    caveats = list(_left_out(entries, has_summary=minutes is not None))
    if minutes and (count := len(withheld.get(minutes.id, ()))):
        caveats.append(f"Withheld from the summary: {counted(count, 'sentence')} that may not be true.")
    if meeting.partial:
        caveats.append(PARTIAL)
    if meeting.date_assumed:
        caveats.append("The meeting's date is assumed. You can correct it under Details.")
    return SharedMinutes(
        title=_readable(meeting.title),
        date=meeting.date,
        speakers=tuple(map(_readable, meeting.speakers)),
        from_notes=meeting.from_notes,
        summary=summary,
        lists={heading: lines for heading, lines in lists.items() if lines},
        caveats=tuple(caveats),
    )


def _paragraphs(entry: Entry[Record]) -> list[str]:
    minutes = entry.record
    assert isinstance(minutes, Minutes)
    # With no key, all that the draft says is that there is no summary.
    if entry.provenance.offline and not entry.provenance.editor:
        return []
    return [*minutes.summary.splitlines(), *minutes.points]


def _line(entry: Entry[Record], memory: Memory) -> str:
    match record := entry.record:
        case Action():
            due = day(record.due) if record.due else record.due_said and f"“{record.due_said}”"
            facts = ", ".join(filter(None, (due and f"due {due}", "done" * entry.closed)))
            line = f"{record.owner.name if record.owner else 'No owner'}: {record.text}"
            return f"{line.removesuffix('.')} ({facts})." if facts else line
        case Closure():
            closed = filter(None, map(memory.entry, entry.targets("closes")))
            what = (f"{one.record.card().text} " for one in closed if one.state == "approved")
            return f"{next(what, '')}{record.outcome.capitalize()}: {record.text}"
    return record.card().text


def _left_out(entries: Sequence[Entry[Record]], has_summary: bool) -> Iterator[str]:
    minutes = [one for one in entries if isinstance(one.record, Minutes)]
    items = list(filter(came_of_the_meeting, entries))
    weights = [one.weight for one in items if one.state == "draft"]
    counts = {
        "key point": weights.count("key"),
        "smaller point": weights.count("minor"),
        "later change": sum(one.edited for one in (*minutes, *items)),
    }
    undecided = ["the summary"] * (not has_summary and any(one.state == "draft" for one in minutes))
    undecided += [counted(count, name) for name, count in counts.items() if count]
    if undecided:
        yield f"Left out, as not approved yet: {', '.join(undecided)}."


def _readable(text: str) -> str:
    return masked(" ".join(re.sub(_NOT_TEXT, " ", text).split()))
