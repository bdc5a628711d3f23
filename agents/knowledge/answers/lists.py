"""Draws an answer's lists and counts from the lookups' own results, so that no model types one."""

from collections.abc import Sequence

from agents.interfaces.lookup import ListRecords, Lookup, WaitingForMe
from agents.interfaces.lookup_results import Listing, Summary
from agents.knowledge.answers.reading import Reading
from agents.knowledge.answers.sources import cite, cite_meeting, in_brackets, particulars
from agents.records import Fact, Section
from agents.text import clipped, counted, day

MOST_LISTED, MINOR_LISTED = 50, 3
MAX_TEXT = 160
NONE: tuple[Fact, ...] = (("None.",),)


def listed(reading: Reading, query: ListRecords) -> Section:
    listing = reading.lookup.list_records(query, MOST_LISTED)
    reading.add(listing)
    return _section(reading, listing)


def with_minor(reading: Reading, query: ListRecords) -> list[Section]:
    """Return the list, and then the latest of the minor points that it leaves out."""
    minor = left_out(reading.lookup, query, MINOR_LISTED)
    for one in minor:
        reading.add(one)
    return [listed(reading, query), *(_section(reading, one) for one in minor)]


def left_out(lookup: Lookup, query: ListRecords, size: int = 0) -> list[Listing]:
    """Return the minor actions and questions that an open list omits, without which its "none" misleads."""
    if query.status != "open" or query.owner or query.weight or query.priority or query.page > 1:
        return []
    asked = query.kind or ("action" if query.due else "")
    kinds = (kind for kind in ("action", "question") if asked in (kind, ""))
    minor = (query.model_copy(update={"kind": kind, "status": "only said"}) for kind in kinds)
    return [listing for one in minor if (listing := lookup.list_records(one, size)).total]


def counts(reading: Reading, queries: Sequence[ListRecords]) -> Section:
    lookup = reading.lookup
    listings = (one for query in queries for one in (lookup.list_records(query, 0), *left_out(lookup, query)))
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
