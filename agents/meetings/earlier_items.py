"""Finds other meetings' current items, and lists them for a prompt without ids, so replies can be reused."""

import datetime as dt
from collections.abc import Iterable, Sequence

from agents.interfaces.memory import Entry, Origin
from agents.records.item import Item
from agents.records.minutes import Action
from agents.records.transcript import credited
from agents.text import clipped, day
from agents.text.markdown import flat

MAX_QUOTE = 400


def by_meeting(entries: Iterable[Entry[Item]]) -> list[Entry[Item]]:
    """Return the entries once each, oldest first.

    Ids play no part, as they follow the order in which agents finished.
    """

    def order(entry: Entry[Item]) -> tuple[object, ...]:
        item = entry.record
        return _when(entry.origin), [said.line for said in item.evidence], item.kind, item.text

    return sorted({entry.id: entry for entry in entries}.values(), key=order)


def as_records(label: str, entries: Sequence[Entry[Item]], here: Origin) -> str:
    """List the entries for a prompt, numbered from 1, under a heading for each meeting.

    They must be in `by_meeting` order.
    """
    rows: list[str] = []
    meetings: list[tuple[dt.date, int]] = []
    for number, entry in enumerate(entries, 1):
        if (when := _when(entry.origin)) not in meetings:
            meetings.append(when)
            rows.append(f"Meeting {len(meetings)}, {'after' if when > _when(here) else 'before'} this one:")
        rows += [described(f"{label} {number}", entry.record), *quoted(entry.record, 1)]
    return "\n".join(rows)


def described(label: str, item: Item) -> str:
    about = [item.kind]
    if isinstance(item, Action):
        due = day(item.due) if item.due else item.due_said
        about += [f"owner {item.owner.name}"] if item.owner else []
        about += [f"due {due}"] if due else []
    return flat(f"{label} ({'; '.join(about)}): {item.text}")


def quoted(item: Item, most: int) -> list[str]:
    said = (f"{credited(one, '?')}: {clipped(one.quote, MAX_QUOTE)}" for one in item.evidence[:most])
    return [f"  > {flat(words)}" for words in said]


def _when(origin: Origin) -> tuple[dt.date, int]:
    return origin.date, origin.run
