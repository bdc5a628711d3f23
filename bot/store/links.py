"""The links between records, and whether a revision is still one to build on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from sqlalchemy import BindParameter, ColumnElement, Exists, Select, bindparam, exists, select, union
from sqlalchemy.orm import InstrumentedAttribute, Session

from agents.interfaces.memory import REPLACING
from agents.records import Record, Ref
from bot.store.database import batches
from bot.store.tables import LinkRow, RecordRow, RevisionRow

BUILT_ON, MENTIONS, DRAWS_ON = "built on", "mentions", "draws on"
COPIES = (MENTIONS, DRAWS_ON)
"""These say where a record's words have been copied to."""
INDEXES = (BUILT_ON, *COPIES)
"""These only mirror a record's own fields, so that it can be found from the other end."""


def index(session: Session, row: RecordRow, record: Record, again: bool) -> None:
    """Store the links that mirror a record's own fields. `again` is for a new revision."""
    ends = {(BUILT_ON, ref.id) for ref in record.built_on}
    ends |= {(MENTIONS, mention.ref.id) for mention in record.mentions}
    ends |= {(DRAWS_ON, name) for name in record.draws_on}
    for link in session.scalars(select(LinkRow).filter_by(source=row.name)).all() if again else ():
        if (link.relation, link.target) in ends:
            ends.remove((link.relation, link.target))
        elif link.relation == BUILT_ON:
            # What an earlier revision mentioned stays, as that revision still holds the text.
            session.delete(link)
    session.add_all(LinkRow(source=row.name, relation=how, target=to, live=True) for how, to in ends)


def runs_affected(session: Session, names: Collection[str]) -> list[int]:
    """Return the runs with a card that shows one of these records, or with anything that rests on one."""
    return sorted(session.scalars(_runs_affected(), {"names": list(names)}))


@cache
def _runs_affected() -> Select[int]:
    names: BindParameter[Sequence[str]] = bindparam("names", expanding=True)
    resting = select(RecordRow.name).where(RecordRow.name.in_(names)).cte(recursive=True)
    resting = resting.union(
        select(LinkRow.source).filter_by(relation=BUILT_ON).join(resting, LinkRow.target == resting.c.name)
    )
    affected = union(
        select(resting.c.name),
        select(LinkRow.source).where(LinkRow.target.in_(names), LinkRow.relation != DRAWS_ON),
        select(LinkRow.target).where(LinkRow.source.in_(names), LinkRow.relation.not_in(INDEXES)),
    )
    return select(RecordRow.run_id).where(RecordRow.name.in_(affected)).distinct()


def was_approved(row: RecordRow) -> bool:
    """Return whether its last review approved it, even if a later edit waits for its own approval."""
    return row.state != "retired" and bool(row.reviews) and row.reviews[-1].verdict == "approved"


def is_in_force() -> list[ColumnElement[bool]]:
    """Return the conditions for a record that is in force: not closed, replaced or a repeat."""
    # Closing comes first and alone, as it rules out most with one look at an index.
    return [
        ~linked(LinkRow.target, "closes"),
        ~linked(LinkRow.target, *REPLACING),
        ~linked(LinkRow.source, "repeats"),
    ]


def linked(end: InstrumentedAttribute[str], *relations: str) -> Exists:
    """Return the condition that a record is at this end of a live link."""
    return exists().where(end == RecordRow.name, LinkRow.relation.in_(relations), LinkRow.live)


def _links_of(names: Select[str] | Sequence[str]) -> Select[LinkRow]:
    ends = LinkRow.source.in_(names) | LinkRow.target.in_(names)
    return select(LinkRow).where(ends, LinkRow.relation.not_in(COPIES))


_LINKS_OF_A_RUN = _links_of(select(RecordRow.name).filter_by(run_id=bindparam("run")))


class LinkGraph:
    """Records and their links, each read once in a transaction."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._rows: dict[str, RecordRow | None] = {}
        self._links: dict[str, list[LinkRow]] = {}

    def take(self, rows: Sequence[RecordRow]) -> None:
        """Read the links of many records at once."""
        for some in batches(rows):
            self._keep(some, self._session.scalars(_links_of([row.name for row in some])))

    def take_run(self, rows: Iterable[RecordRow], run: int) -> None:
        self._keep(rows, self._session.scalars(_LINKS_OF_A_RUN, {"run": run}))

    def _keep(self, rows: Iterable[RecordRow], links: Iterable[LinkRow]) -> None:
        found = defaultdict(list)
        for link in links:
            found[link.source].append(link)
            found[link.target].append(link)
        for row in rows:
            self._rows[row.name], self._links[row.name] = row, found[row.name]

    def add(self, row: RecordRow) -> None:
        self._rows[row.name], self._links[row.name] = row, []

    def relinked(self, *names: str) -> None:
        for name in names:
            self._links.pop(name, None)

    def row(self, name: str) -> RecordRow | None:
        if name not in self._rows:
            self._rows[name] = self._session.scalar(select(RecordRow).filter_by(name=name))
        return self._rows[name]

    def links(self, name: str) -> list[LinkRow]:
        if name not in self._links:
            ends = (LinkRow.source == name) | (LinkRow.target == name)
            query = select(LinkRow).where(ends, LinkRow.relation.not_in(COPIES))
            self._links[name] = list(self._session.scalars(query.order_by(*LinkRow.__table__.primary_key)))
        return self._links[name]

    def replacement(self, name: str) -> LinkRow | None:
        """Return the link by which another record has taken this one's place."""
        for link in self.links(name):
            replaced = link.source == name if link.relation == "repeats" else link.target == name
            if link.live and replaced and link.relation in ("repeats", *REPLACING):
                return link
        return None

    def successor(self, name: str) -> str:
        """Return the record that now stands in this one's place, which is often itself."""
        passed = {name}
        while (link := self.replacement(name)) and (name := link.other_than(name)) not in passed:
            passed.add(name)
        return name

    def heir(self, name: str) -> str | None:
        """Return the repeat that became the record when this one was withdrawn."""
        links = (link for link in self.links(name) if link.source == name and link.relation == "repeats")
        return next((self.successor(link.target) for link in links if not link.live), None)

    def source(self, name: str) -> str | None:
        """Return the requirement, action or decision that a ticket or an ADR is for."""
        row = self.row(name)
        return next((ref["id"] for ref in row.body["built_on"]), None) if row else None

    def may_replace(self, newer: str, older: str) -> bool:
        """Return whether one ticket or ADR may take another's place.

        It may only for as long as its source takes the place of the other's.
        """
        ours, theirs = self.source(newer), self.source(older)
        if not (ours and theirs and self.row(theirs)) or ours == theirs:
            return True
        return bool(self._ahead(theirs) & {ours, *self._ahead(ours)})

    def _ahead(self, name: str) -> set[str]:
        """Return all that have taken its place, directly or not. A withdrawn record's heir is one."""
        found = [name]
        for one in found:
            for link in self.links(one):
                merged = link.relation == "repeats" and link.source == one
                replaced = link.relation in REPLACING and link.target == one and link.live
                if (merged or replaced) and link.other_than(one) not in found:
                    found.append(link.other_than(one))
        return set(found[1:])

    def stale(self, row: RecordRow | RevisionRow) -> Ref | None:
        """Return something that it was built on, and that has been withdrawn, revised or replaced."""
        return next((ref for one in row.body["built_on"] if not self.stands(ref := Ref(**one))), None)

    def stands(self, ref: Ref) -> bool:
        """Return whether this revision is still one to build on, or to write outside."""
        row = self.row(ref.id)
        if row is None or row.hash != ref.hash:
            return False
        cleared = row.state in ("given", "approved") or (row.state == "open" and not row.gate)
        return cleared and not self.replacement(row.name) and not self.stale(row)
