"""Keeps the index of documents in step with each repository's default branch. Only the poll writes it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sqlalchemy import delete, select

from agents.code.adr_status import is_retired, status_of
from agents.code.documents import Kind, kind_of
from agents.code.paragraphs import heading_text, paragraphs, title_of
from agents.repositories.architecture_documents import lines_in, record_in
from agents.text import clipped
from bot.engine.core import Engine
from bot.integrations.git.repository import SandboxedRepository
from bot.queries.documents import key_of
from bot.queries.indexing import POLL_SECONDS, within
from bot.repeat import logging_failure
from bot.settings import Source
from bot.store import documents, embedding
from bot.store.database import Database, batches
from bot.store.tables import DocumentRow, DocumentSourceRow, ParagraphRow

FILES = 100
"""Read from git at a time."""
MAX_PARAGRAPH, MAX_HEADING = 3000, 200

Link = Callable[[int | None], str | None]


def poll(engine: Engine) -> None:
    """Read what has changed, for as long as one poll can spare. The next one goes on from there."""
    keep_going, model = within(engine, POLL_SECONDS), engine.settings.config.similarity_model
    configured = {
        key_of(source): (project.channels[0], name, source)
        for project in engine.settings.config.projects.values()
        for name, source in project.repositories.items()
    }
    with engine.database.read() as session:
        read = dict(session.execute(select(DocumentSourceRow.key, DocumentSourceRow.commit)).all())
    if gone := read.keys() - configured.keys():
        with engine.database.write() as session:
            session.execute(delete(DocumentSourceRow).where(DocumentSourceRow.key.in_(gone)))
    for key, (channel, name, source) in configured.items():
        with logging_failure(f"the documents of {name}"):
            repository = engine.integrations(channel, lambda: not engine.winding_down).repository(name)
            if (head := repository.mirror.heads().default.commit) != read.get(key):
                _index(engine.database, repository, source, head, keep_going)
    if not documents.has_all_vectors(engine.database, model) and embedding.load_if_cached(model):
        documents.make_vectors(engine.database, model, within(engine, POLL_SECONDS))


def _index(
    database: Database,
    repository: SandboxedRepository,
    source: Source,
    commit: str,
    keep_going: Callable[[], bool],
) -> None:
    key, tree = key_of(source), repository.mirror.entries(commit)
    kinds = {path: kind for path in tree if (kind := kind_of(path, source.requirement_documents))}
    with database.write() as session:
        session.merge(DocumentSourceRow(key=key))
        blobs = dict(session.execute(select(DocumentRow.path, DocumentRow.blob).filter_by(source=key)).all())
        for gone in batches([path for path in blobs if path not in kinds]):
            session.execute(delete(DocumentRow).filter_by(source=key).where(DocumentRow.path.in_(gone)))
    for changed in batches([path for path in kinds if blobs.get(path) != tree[path].blob], FILES):
        for path, text in repository.read_all(commit, changed).items():
            row = DocumentRow(source=key, path=path, blob=tree[path].blob)
            if text is None or record_in(text):
                documents.replace(database, row, ())
            else:
                _store(database, row, kinds[path], lines_in(text), partial(repository.link, commit, path))
        if not keep_going():
            return
    with database.write() as session:
        session.merge(DocumentSourceRow(key=key, commit=commit))


def _store(database: Database, row: DocumentRow, kind: Kind, lines: Sequence[str], link: Link) -> None:
    row.kind, row.title, row.url = kind, clipped(title_of(lines), MAX_HEADING), link(None)
    if kind == "ADR":
        text = "\n".join(lines)
        row.status, row.retired = status_of(text), is_retired(text)
    documents.replace(database, row, list(_paragraphs(lines, link)))


def _paragraphs(lines: Sequence[str], link: Link) -> Iterator[ParagraphRow]:
    for one in paragraphs(lines):
        heading = " › ".join(clipped(heading_text(lines[n - 1]), MAX_HEADING) for n in one.under)
        text = clipped(" ".join(lines[n - 1] for n in one.lines), MAX_PARAGRAPH)
        yield ParagraphRow(line=one.lines[0], heading=heading, text=text, url=link(one.lines[0]))
