"""Stores where each record's file is in git, and what has been proposed and merged there."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, case, exists, func, null, select, update
from sqlalchemy.orm import Session

from agents.records.publication import Publication
from bot.store.tables import PageRow, ProposalRow, RecordRow, RunRow


def of_run(session: Session, archive: str, run: int) -> Sequence[PageRow]:
    rows = session.scalars(select(PageRow).filter_by(archive=archive, run_id=run))
    # With ORDER BY, SQLite would go through all of the archive's pages in the order of the primary key.
    return sorted(rows, key=lambda row: row.name)


def of_channels(
    session: Session, archive: str, channels: Collection[str], *where: ColumnElement[bool]
) -> Sequence[PageRow]:
    query = (
        select(PageRow).filter_by(archive=archive).join(RunRow).where(RunRow.channel.in_(channels), *where)
    )
    return session.scalars(query).all()


def proposals(
    session: Session, archive: str, channels: Collection[str], states: Collection[str]
) -> Sequence[ProposalRow]:
    query = select(ProposalRow).filter_by(archive=archive).join(RunRow)
    return session.scalars(query.where(RunRow.channel.in_(channels), ProposalRow.state.in_(states))).all()


def highest_number(session: Session, archive: str, channels: Collection[str]) -> int:
    """Return the highest ADR number in an archive.

    It counts those that these channels were given elsewhere, before their project's settings changed.
    """
    ours = (PageRow.archive == archive) | RunRow.channel.in_(channels)
    return session.scalar(select(func.max(PageRow.number)).join(RunRow).where(ours)) or 0


def numbered(session: Session, name: str, free_in: str) -> PageRow | None:
    """Return an ADR's latest place in any archive, if its number is not taken in the archive `free_in`."""
    taken = select(PageRow.number).filter_by(archive=free_in).where(PageRow.number.is_not(None))
    query = select(PageRow).filter_by(name=name).where(PageRow.number.not_in(taken.correlate(None)))
    return session.scalar(query.where(PageRow.number.is_not(None)).order_by(PageRow.number.desc()).limit(1))


def blank_erased(session: Session) -> bool:
    """Blank the paths of erased records, and return whether there were any.

    An ADR's path is made of its title. Only a team's repository still needs it, to deprecate the file.
    """
    proposed = exists().where(ProposalRow.archive == PageRow.archive)
    erased = ~exists().where(RecordRow.name == PageRow.name)
    own = update(PageRow).where(PageRow.archive.startswith("records/"), ~proposed, erased, PageRow.path != "")
    return bool(session.connection().execute(own.values(path="", sent_as=None)).rowcount)


def update_page(session: Session, row: PageRow, **values: object) -> None:
    """Update only these columns, as the publisher and the poll each have their own."""
    session.execute(update(PageRow).filter_by(archive=row.archive, name=row.name).values(values))


def mark_sent(session: Session, archive: str, run: int, paths: Mapping[str, str]) -> None:
    """Store the paths, by id, at which a run's files have been written. Its other records have none."""
    path = case(dict(paths), value=PageRow.name) if paths else null()
    behind = (
        update(PageRow).filter_by(archive=archive, run_id=run).where(PageRow.sent_as.is_distinct_from(path))
    )
    session.connection().execute(behind.values(sent_as=path))


def mark_seen(session: Session, archive: str, channels: Collection[str], commit: str) -> None:
    """Record the default branch's commit at which these channels' files were last looked at."""
    ours = PageRow.run_id.in_(select(RunRow.id).where(RunRow.channel.in_(channels)))
    session.execute(update(PageRow).filter_by(archive=archive).where(ours).values(seen_at=commit))


def update_proposal(session: Session, proposal: ProposalRow, **values: object) -> None:
    """Update a proposal, unless a newer branch has taken its place."""
    this = {"archive": proposal.archive, "run_id": proposal.run_id, "branch": proposal.branch}
    session.execute(update(ProposalRow).filter_by(**this).values(values))


def publication_hashes(session: Session, channels: Collection[str]) -> dict[int, str]:
    """Return the hash of each run's publication."""
    query = select(RecordRow.run_id, RecordRow.hash).filter_by(kind=Publication.kind).join(RunRow)
    return dict(session.execute(query.where(RunRow.channel.in_(channels))).all())


def publications(
    session: Session, channels: Collection[str], runs: Collection[int] | None = None
) -> list[Publication]:
    query = select(RecordRow.body).filter_by(kind=Publication.kind).join(RunRow)
    query = query if runs is None else query.where(RunRow.id.in_(runs))
    bodies = session.scalars(query.where(RunRow.channel.in_(channels)).order_by(RunRow.id))
    return [Publication.model_validate(body) for body in bodies]


def publishing_channels(session: Session) -> Sequence[str]:
    query = select(RunRow.channel).join(RecordRow).where(RecordRow.kind == Publication.kind)
    return session.scalars(query.distinct().order_by(RunRow.channel)).all()
