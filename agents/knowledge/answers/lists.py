"""Draws an answer's lists and counts from the lookups' own results, so that no model types one."""

from collections.abc import Sequence

from agents.interfaces.lookup import ListRecords, WaitingForMe
from agents.interfaces.lookup_results import Listing, Summary
from agents.knowledge.answers.reading import Reading
from agents.knowledge.answers.sources import cite, cite_meeting, in_brackets, particulars
from agents.records import Fact, Section
from agents.text import clipped, counted, day

MOST_LISTED = 50
MAX_TEXT = 160
NONE: tuple[Fact, ...] = (("None.",),)


def listed(reading: Reading, query: ListRecords) -> Section:
    listing = reading.lookup.list_records(query, MOST_LISTED)
    reading.add(listing)
    return _section(reading, listing)


def counts(reading: Reading, queries: Sequence[ListRecords]) -> Section:
    listings = (reading.lookup.list_records(query, size=0) for query in queries)
    return Section(title="Count", facts=tuple((f"{one.title}: {one.total:,}",) for one in listings))


def waiting(reading: Reading) -> list[Section]:
    """Return the asker's open actions, and the cards that they can decide on if there are any."""
    found = reading.lookup.waiting_for_me(WaitingForMe())
    reading.add(found)
    facts = tuple(
        (
            cite_meeting(one.meeting),
            f" {clipped(one.meeting.title, 60)}: {counted(one.count, 'card')}, since {day(one.since)}",
        )
        for one in found.to_decide
    )
    cards = Section(
        title=f"Waiting for your decision ({found.total:,})", facts=facts, more=found.runs - len(facts)
    )
    return [_section(reading, found.actions), *([cards] if facts else [])]


def line(record: Summary, with_project: bool, length: int = MAX_TEXT) -> Fact:
    """Return a record on one line. Its owner is only named, as a list should notify nobody."""
    about = particulars(record) + [record.project] * with_project
    if record.id == record.meeting.id:
        about.append(day(record.date))
    elif record.status not in ("in force", "open") and not any(record.status in one for one in record.marks):
        about.append(record.status)
    after = "".join(f" · {one}" for one in about)
    return cite(record), f" {clipped(record.text, length)}{after}{in_brackets(record.marks)}"


def _section(reading: Reading, listing: Listing) -> Section:
    if not listing.total:
        return Section(title=listing.title, facts=NONE)
    facts = tuple(line(record, reading.several_projects) for record in listing.records)
    page = f", page {listing.page} of {listing.pages}" if listing.page > 1 else ""
    more = listing.total - (listing.page - 1) * MOST_LISTED - len(facts)
    return Section(title=f"{listing.title} ({listing.total:,}{page})", facts=facts, more=more)
