"""The tools with which one viewer reads the record. Conversation, MCP, lists and exports all use these.

An arguments class's docstring is its tool's description. An empty string stands for "not given", as Claude
allows few optional types in a request.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field

from agents.interfaces.lookup_results import Detail, Listing, Matches, Passage, Summary, Trace, Waiting
from agents.records import Person

PAGE = 25
MOST_LINES = 80

Kind = Literal[
    "", "requirement", "decision", "action", "question", "adr", "ticket", "bug", "pull request", "meeting"
]
StatusFilter = Literal[
    "current",
    "any",
    "approved",
    "in force",
    "open",
    "overdue",
    "done",
    "dropped",
    "superseded",
    "repeat",
    "waiting",
    "only said",
    "skipped",
    "rejected",
    "withdrawn",
]

_PROJECT = "A project's name, to leave out the viewer's other projects."
_DAYS = "One day or a range, with either end open: 2027-01-15, 2027-01-11..2027-01-17, ..2027-01-15."


class Arguments(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    pass


class SearchRecord(Arguments, frozen=True):
    """Search the approved records, the meetings' words and the team's documents, by meaning and by exact
    term. It returns only the best matches, so use list_records to list or count.
    """

    query: str = Field(description="A question or a few words. With a meeting's id, that is searched first.")
    project: str = Field("", description=_PROJECT)


class ListRecords(Arguments, frozen=True):
    """List and count the records that meet all the given filters. The total is exact, and zero means that
    there are none.
    """

    kind: Kind = Field("", description="Empty for every kind but meetings.")
    status: StatusFilter = Field(
        "current",
        description="current: in force, open, done or waiting. approved: all whose approval stands, even if "
        "since done or superseded. in force: approved decisions, requirements and ADRs that still hold. "
        "open: unfinished actions, questions, tickets, bugs and pull requests, with the actions and "
        "questions that wait for approval. waiting: key drafts that nobody has decided on. only said, "
        "skipped: minor drafts, which no other status includes. repeat: merged into another. "
        "withdrawn: rejected after approval.",
    )
    owner: str = Field("", description='An action\'s owner: "me", "nobody", a name or a Slack user id.')
    priority: Literal["", "P0", "P1", "P2"] = Field("", description="A requirement's priority.")
    weight: Literal["", "key", "minor"] = ""
    meeting: str = Field("", description='A meeting\'s id, words from its title, or "last".')
    held: str = Field("", description=f"When its meeting was held. {_DAYS}")
    due: str = Field("", description="When an action is due, written as for held.")
    project: str = Field("", description=_PROJECT)
    page: int = 1


class GetRecord(Arguments, frozen=True):
    """Get one record, with its quotes, its history and the records that are linked to it."""

    id: str = Field(description="Such as REQ-007, or the key of what was filed for it: TASK-12, ADR-0004.")


class TraceRecord(Arguments, frozen=True):
    """Follow a record from the words that were said to its ticket, plan and merged pull request, and say
    where that chain breaks.
    """

    id: str = Field(description="As for get_record.")


class ReadPassage(Arguments, frozen=True):
    """Read up to 80 numbered lines of a meeting, such as those around a quote."""

    meeting: str = Field(description="Its id, such as MTG-003.")
    first: int
    last: int


class LookUp(Arguments, frozen=True):
    """Look up an issue, a pull request, an ADR or a document of the team's, by its name."""

    name: str = Field(description="Such as TASK-240, #12, ADR-0003 or docs/architecture.md.")


class WaitingForMe(Arguments, frozen=True):
    """List what waits for the person who asks: their open actions, and the cards that they can decide on."""


class Lookup(Protocol):
    """The record as one viewer may see it. A step gets that of whoever started its run.

    A method raises `Misuse`, with words that suit a model and a person alike, for a name that fits nothing or
    fits several. What is hidden gets the same answer as what does not exist.
    """

    @property
    def projects(self) -> Sequence[str]:
        """The names of the projects that the viewer can see: one in a channel, and any number elsewhere."""

    def search(self, asked: SearchRecord, close: bool = False) -> Matches:
        """`close` leaves out faint matches, for when no model will weigh them."""

    def list_records(self, asked: ListRecords, size: int = PAGE) -> Listing:
        """Return a page. Open actions come soonest due first, and all else from the latest meeting back."""

    def every_record(self, asked: ListRecords) -> Iterator[Summary]:
        """Yield all pages, oldest record first, reading a batch at a time. It has no links to Slack."""

    def get_record(self, asked: GetRecord) -> Detail: ...

    def trace(self, asked: TraceRecord) -> Trace: ...

    def read_passage(self, asked: ReadPassage) -> Passage: ...

    def look_up(self, asked: LookUp) -> Matches: ...

    def waiting_for_me(self, asked: WaitingForMe) -> Waiting: ...

    def person(self, name: str, project: str = "") -> Person:
        """Return the one person whom "me", a name or a user id means. Nobody in Slack leaves `user` None."""


@dataclass(frozen=True)
class LookupTool:
    name: str
    arguments: type[Arguments]
    run: Callable[[Lookup, Any], BaseModel]


TOOLS = (
    LookupTool("search", SearchRecord, lambda lookup, asked: lookup.search(asked)),
    LookupTool("list_records", ListRecords, lambda lookup, asked: lookup.list_records(asked)),
    LookupTool("get_record", GetRecord, lambda lookup, asked: lookup.get_record(asked)),
    LookupTool("trace", TraceRecord, lambda lookup, asked: lookup.trace(asked)),
    LookupTool("read_passage", ReadPassage, lambda lookup, asked: lookup.read_passage(asked)),
    LookupTool("look_up", LookUp, lambda lookup, asked: lookup.look_up(asked)),
    LookupTool("waiting_for_me", WaitingForMe, lambda lookup, asked: lookup.waiting_for_me(asked)),
)
"""None of them changes anything."""
