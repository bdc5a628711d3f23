"""Exports the audit log as CSV or JSON."""

import csv
import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

from sqlalchemy import Connection, select

from agents.interfaces.activity import DAY
from bot.store.tables import AuditRow, RunRow
from bot.text import without_formulas

_RECORD = re.compile(r"\b[A-Z]+-\d{3,}\b")


class AuditEntry(NamedTuple):
    id: int
    time: str
    run: int
    channel: str | None
    """None if its run said nothing, and has been cleaned up."""
    actor: str
    action: str
    record: str | None
    detail: str


def entries(connection: Connection, first: dt.date | None, last: dt.date | None) -> Iterator[AuditEntry]:
    """Yield the entries in the order in which they were written. Both days are included, and are UTC's."""
    columns = (AuditRow.id, AuditRow.at, AuditRow.run_id, RunRow.channel, AuditRow.actor, AuditRow.action)
    query = select(*columns, AuditRow.subject).order_by(AuditRow.id)
    query = query.outerjoin_from(AuditRow, RunRow, RunRow.id == AuditRow.run_id)
    if first:
        query = query.where(AuditRow.at >= _midnight(first))
    if last:
        query = query.where(AuditRow.at < _midnight(last) + DAY)
    with connection.execute(query.execution_options(yield_per=1000)) as rows:
        for number, at, run, channel, actor, action, subject in rows:
            time = f"{dt.datetime.fromtimestamp(at, dt.UTC):%Y-%m-%dT%H:%M:%SZ}"
            record = _RECORD.search(subject)
            yield AuditEntry(
                number, time, run, channel, actor, action, record[0] if record else None, subject
            )


def write_csv(found: Iterable[AuditEntry], out: TextIO) -> None:
    """Write the entries as CSV, with formulas disarmed.

    A git author's name and a ticket's status are outside text, which a spreadsheet must not run.
    """
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(AuditEntry._fields)
    writer.writerows(
        [without_formulas(cell) if isinstance(cell, str) else cell for cell in one] for one in found
    )


def write_json(found: Iterable[AuditEntry], out: TextIO) -> None:
    out.writelines(f"{json.dumps(one._asdict())}\n" for one in found)


def _midnight(day: dt.date) -> float:
    return dt.datetime.combine(day, dt.time(), dt.UTC).timestamp()
