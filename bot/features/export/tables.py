"""Writes the approved records as JSON, CSV or plain lines, a record at a time."""

import calendar
import csv
import datetime as dt
import re
from collections.abc import Iterable, Iterator
from typing import Self, TextIO

from pydantic import BaseModel

from agents.interfaces.lookup import ListRecords
from agents.interfaces.lookup_results import Related, Summary
from agents.records.transcript import Evidence, credited
from agents.text import clock
from bot.service import Service
from bot.text import printable, without_formulas

APPROVED = ListRecords(status="approved")
# Each once: with May twice, the time to match would double with each May in a cell.
_MONTHS = "|".join(dict.fromkeys((*calendar.month_name[1:], "sept", *calendar.month_abbr[1:])))
# No date has a part of three digits, so DEC-001 is safe, but DEC-2024 is not.
_VALUE = re.compile(
    rf"true|false|(?=.*\d)(?:[\W\d]|(?<=\d)[et](?=[-+\d])|[ap]m\b|(?:{_MONTHS})(?!-\d{{3}}$))+", re.IGNORECASE
)
"""Matches text that a spreadsheet may take for a number, a date, a time or a truth value."""


class ExportedRecord(BaseModel, frozen=True):
    """One object of the JSON, and one row of the CSV. People's scripts rely on these names."""

    id: str
    kind: str
    text: str
    status: str
    approved_by: str | None
    approved_on: dt.date | None
    evidence: tuple[Evidence, ...]
    links: tuple[Related, ...]
    priority: str | None
    owner: str | None
    due: dt.date | None
    key: str | None
    url: str | None
    notes: tuple[str, ...]
    project: str
    meeting: str
    meeting_title: str
    date: dt.date

    @classmethod
    def of(cls, record: Summary) -> Self:
        return cls.model_validate(
            dict(record)
            | {
                "approved_by": record.approved_by and record.approved_by.name,
                "owner": record.owner and record.owner.name,
                "notes": record.marks,
                "meeting": record.meeting.id,
                "meeting_title": record.meeting.title,
            }
        )


def approved_records(service: Service) -> Iterator[ExportedRecord]:
    """Yield all that the viewer may see whose approval stands, even if it has since been replaced or done."""
    return map(ExportedRecord.of, service.lookup.every_record(APPROVED))


def write_json(records: Iterable[ExportedRecord], out: TextIO) -> None:
    out.write("[")
    for position, record in enumerate(records):
        out.write(f"{',' * bool(position)}\n{record.model_dump_json()}")
    out.write("\n]\n")


def write_csv(records: Iterable[ExportedRecord], out: TextIO) -> None:
    out.write("\ufeff")  # Without this mark, Excel does not read the file as UTF-8.
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(ExportedRecord.model_fields)
    writer.writerows([_cell(value) for _, value in record] for record in records)


def write_lines(records: Iterable[ExportedRecord], out: TextIO) -> None:
    for record in records:
        out.write(printable(f"{record.id:<9} {record.status:<10}  {' '.join(record.text.split())}") + "\n")


def _cell(value: object) -> str:
    if isinstance(value, dt.date):
        return value.isoformat()
    text = without_formulas(" | ".join(map(_words, value)) if isinstance(value, tuple) else str(value or ""))
    return f"'{text}" if not text.startswith("'") and _VALUE.fullmatch(text.strip()) else text


def _words(part: object) -> str:
    match part:
        case Evidence():
            return f"“{part.quote}” ({attribution(part)})"
        case Related():
            return f"{part.relation} {part.id}"
    return str(part)


def attribution(said: Evidence) -> str:
    where = f"line {said.line}" if said.start is None else clock(said.start)
    return f"{credited(said, 'unknown speaker')}, {where}"
