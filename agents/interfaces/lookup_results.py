"""What the lookup tools return: plain data, which reads the same to a model, as JSON and in a file."""

import datetime as dt
from typing import Literal

from pydantic import BaseModel

from agents.records import Person, Weight
from agents.records.transcript import Evidence, FromNotes

Status = Literal[
    "in force",
    "open",
    "done",
    "dropped",
    "superseded",
    "repeat",
    "waiting",
    "only said",
    "skipped",
    "rejected",
    "withdrawn",
    "recorded",
]
"""Where a record stands. Each has exactly one.

- in force: approved, and nothing has replaced it.
- open: an approved action or question, or a filed ticket, bug or pull request, that is not finished.
- done: finished, answered or merged. dropped: closed outside without the work.
- superseded: a later record has replaced it. repeat: it was merged into another that says the same.
- waiting: a key draft that nobody has decided on.
- only said: a minor draft, which waits for nobody. skipped: one that a person made minor.
- rejected: turned down as a draft. withdrawn: turned down after it was approved.
- recorded: a meeting or a task, which nobody approves.
"""


class Occurrence(BaseModel, frozen=True):
    """The meeting, thread or task that something came of."""

    id: str
    title: str
    date: dt.date
    channel: str
    run: int
    url: str | None = None
    """Its thread in Slack."""
    forgotten: bool = False


class Related(BaseModel, frozen=True):
    """Another record that the viewer may see. It reads from this one: "superseded by" REQ-020."""

    relation: str
    id: str


class Summary(BaseModel, frozen=True):
    """One record. An approved one is given as it was approved, without any edit that waits."""

    id: str
    kind: str
    text: str
    status: Status
    project: str
    meeting: Occurrence
    date: dt.date
    """When it was said, or when Done was pressed."""
    approved_by: Person | None = None
    """None unless its approval stands."""
    approved_on: dt.date | None = None
    weight: Weight = "key"
    priority: str | None = None
    owner: Person | None = None
    due: dt.date | None = None
    key: str | None = None
    """Its name outside, such as TASK-12, acme/api#7 or ADR-0004."""
    url: str | None = None
    """Its address outside. Link to `meeting.url` if it has none."""
    marks: tuple[str, ...] = ()
    """What a reader must be told with it: "not approved", "superseded by REQ-020", "overdue"."""
    later: tuple[str, ...] = ()
    """The ids of the records to read instead, which replaced or closed it."""
    details: str = ""
    """All the words of its card. Lists and traces leave this out."""
    evidence: tuple[Evidence, ...] = ()
    links: tuple[Related, ...] = ()


class Listing(BaseModel, frozen=True):
    """One page of a list."""

    title: str
    """The query in words: "Open actions of Sam Lee due up to Fri 15 Jan 2027"."""
    total: int
    """The exact count, over all pages."""
    records: tuple[Summary, ...] = ()
    page: int = 1
    pages: int = 1


class Event(BaseModel, frozen=True):
    """One thing that happened to a record."""

    at: dt.datetime
    what: Literal["drafted", "edited", "approved", "rejected", "reopened"]
    by: Person | None = None
    """None for an agent."""
    words: str = ""
    """What the record then said, or the reason for a rejection."""


class Detail(BaseModel, frozen=True):
    record: Summary
    history: tuple[Event, ...] = ()
    """Oldest first. Outside the record's own channel it has only the approvals."""
    related: tuple[Summary, ...] = ()
    """The records at the other end of its links."""


class Pull(BaseModel, frozen=True):
    """A pull request that names a record or an issue."""

    key: str
    url: str | None
    status: str | None
    about: str
    """The id or key that it names."""


class Trace(BaseModel, frozen=True):
    """A record's chain, from the words that were said to the merged change."""

    id: str
    records: tuple[Summary, ...]
    """Each comes after what it came from."""
    pulls: tuple[Pull, ...] = ()
    gaps: tuple[str, ...] = ()


class Said(BaseModel, frozen=True):
    """One line of a meeting. It was only said: what was approved of it is in `records`."""

    line: int
    speaker: str | None
    start: float | None
    text: str
    from_notes: FromNotes = False
    """If so, a person or a tool wrote it about the meeting, and it is not the speaker's words."""
    marks: tuple[str, ...] = ()
    """Such as "REQ-004, drafted from it, was rejected"."""
    records: tuple[str, ...] = ()
    """The ids of the approved records that quote it."""
    later: tuple[str, ...] = ()
    """The ids of the records that have since corrected, replaced or closed those."""
    turned_down: bool = False
    """Whether a person rejected or withdrew what was drafted from it."""
    likeness: float = 0
    """Its similarity to the query, in a search for close matches."""


class Passage(BaseModel, frozen=True):
    project: str
    meeting: Occurrence
    lines: tuple[Said, ...]


class Paragraph(BaseModel, frozen=True):
    line: int
    heading: str
    text: str
    url: str | None = None


class Document(BaseModel, frozen=True):
    """Some paragraphs of an ADR or another document that the team wrote itself."""

    project: str
    name: str
    kind: str
    title: str
    status: str | None
    """An ADR's, as its file has it."""
    url: str | None
    marks: tuple[str, ...] = ()
    """Why it may no longer hold: "superseded by DEC-012". With none, it stands."""
    later: tuple[str, ...] = ()
    """The ids of the records that supersede it, or were approved although they conflict with it."""
    paragraphs: tuple[Paragraph, ...] = ()
    more: int = 0
    """How many of its paragraphs a lookup by name left out."""


class Outside(BaseModel, frozen=True):
    """An issue in the tracker, or a person's pull request, as the bot last saw it."""

    project: str
    kind: Literal["issue", "pull request"]
    key: str
    url: str | None
    title: str
    status: str | None
    person: str | None = None
    """The assignee or the author."""
    description: str = ""
    pulls: tuple[Pull, ...] = ()


class Matches(BaseModel, frozen=True):
    """What a search, or a lookup by name, found. Each part has its best match first."""

    records: tuple[Summary, ...] = ()
    """Those that matched, and any that were asked for by id, whatever their status."""
    related: tuple[Summary, ...] = ()
    """Those that replaced or closed a match, or that quote a line which matched."""
    passages: tuple[Passage, ...] = ()
    documents: tuple[Document, ...] = ()
    outside: tuple[Outside, ...] = ()
    exact_only: str | None = None
    """Why nothing could be searched by meaning."""
    behind: bool = False
    """Whether some of what the viewer may see is not yet indexed, so that a match may be missing."""


class ToDecide(BaseModel, frozen=True):
    """A meeting or a task that waits for the viewer."""

    project: str
    meeting: Occurrence
    count: int
    """How many of its cards and stopped steps wait."""
    since: dt.date
    records: tuple[Summary, ...] = ()


class Waiting(BaseModel, frozen=True):
    actions: Listing
    """The viewer's open actions, the soonest due first."""
    to_decide: tuple[ToDecide, ...]
    """The longest waiting first. `runs` says how many there are in all."""
    runs: int
    total: int
    """How many cards and steps wait, over all of those runs."""
