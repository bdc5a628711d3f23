"""The words that a folder of records must not hold: forgotten ones, and another channel's private ones."""

import re
from dataclasses import dataclass, field
from typing import Self

from sqlalchemy import CompoundSelect, func, select, union
from sqlalchemy.orm import Session

from agents.code.documents import indexed_meeting
from agents.knowledge import pages as markdown
from agents.knowledge.pages import masked_publication
from agents.knowledge.record_index import index_in_data_folder
from agents.records import short_hash
from agents.records.minutes import Minutes
from agents.records.publication import Publication
from agents.records.transcript import Evidence
from bot.features.publishing.archive import folder_key
from bot.settings import Settings
from bot.store import privacy
from bot.store.tables import LegRow, PageRow, RecordRow, RunRow, SuspendedLinkRow

_FRONT = re.compile(r"\A---\r?\n(.*?)\n---", re.DOTALL)
_REPEAT = re.compile(r"^(> “.*, in ([A-Z]+-\d+) on .*)(?:\n\n|\n?\Z)", re.MULTILINE)
_NAMING = re.compile(r"^- [A-Z]+-\d+\n|^- [A-Z][a-z ]+ \[?[A-Z]+-\d+.*\n| Repeats [A-Z]+-\d+\.", re.MULTILINE)
_ID = re.compile(r"[A-Z]+-\d+")
_FORGOTTEN = select(func.count(), func.sum(RunRow.version)).where(RunRow.state == "forgotten")
"""Changes whenever a run is forgotten, or loses a record after that. An index answers it alone."""


def erasure_state(session: Session) -> str | None:
    """Return a hash that changes whenever more may have to be erased, or None if nothing ever had to be."""
    forgotten, versions = session.execute(_FORGOTTEN).one()
    private = sorted(privacy.private_channels(session))
    return short_hash([forgotten, versions, private]) if forgotten or private else None


def may_hold_unwanted_words(session: Session, publication: Publication) -> bool:
    """Return False only if `UnwantedWords` would leave these files, and their commit's message, as they are.

    It looks up just the ids that they name, so its cost does not grow with what has been forgotten.
    """
    names = {publication.meeting}
    for file in publication.files:
        names.update(meeting for _, meeting in _REPEAT.findall(file.text))
        names.update(_ID.findall(" ".join(_NAMING.findall(file.text))))
    private = privacy.private_channels(session) - {publication.private_to}
    harmless = (
        select(func.count(RecordRow.id))
        .join(RunRow)
        .where(RecordRow.name.in_(names), RunRow.state != "forgotten", RunRow.channel.not_in(private))
    )
    return session.scalar(harmless) != len(names)


@dataclass
class UnwantedWords:
    records: set[str] = field(default_factory=set)
    """The ids of the records whose files are erased, apart from the versions in `revisions` and `texts`."""
    revisions: set[tuple[str, str]] = field(default_factory=set)
    """The id and hash of each approved record that a forgotten meeting has left."""
    texts: set[str] = field(default_factory=set)
    """A forgotten meeting's files as they are now. Its minutes keep their revision, and lose their words."""
    quotes: dict[str, list[str]] = field(default_factory=dict)
    """By meeting, the only ones of its quotes that may stay in other meetings' files."""
    private: set[str] = field(default_factory=set)
    """The ids that are not even to be named."""

    @classmethod
    def read(cls, session: Session, settings: Settings, folder: str) -> Self:
        folders = {name: folder_key(settings, name, True) for name in privacy.private_channels(session)}
        private = [channel for channel, own_folder in folders.items() if own_folder != folder]
        found, runs = cls(), set()
        for channel in private:
            for name, run in session.execute(_once_shared(channel, folders[channel])):
                found.private.add(name)
                runs.add(run)
        forgotten = select(RunRow.id).filter_by(state="forgotten").where(RunRow.channel.not_in(private))
        # These rows outlast their records.
        paged = select(PageRow.name).where(PageRow.run_id.in_(forgotten))
        found.records = {*found.private, *session.scalars(paged)}
        stays = select(RecordRow).where(RecordRow.run_id.in_(forgotten))
        quotes: dict[int, list[str]] = {}
        for row in session.scalars(stays.order_by(RecordRow.id)).unique():
            if row.kind == Publication.kind:
                publication = masked_publication(Publication.model_validate(row.body))
                index = index_in_data_folder(publication)
                found.texts.update(filter(None, (index.text, *(file.text for file in publication.files))))
            elif row.state != "given" and row.kind != Minutes.kind:
                found.revisions.add((row.name, row.hash))
                evidence = (Evidence.model_validate(said) for said in row.body["evidence"][:1])
                quotes.setdefault(row.run_id, []).extend(map(markdown.quoted, evidence))
        subjects = select(LegRow.run_id, LegRow.subject).order_by(LegRow.id)
        subjects = subjects.where(LegRow.run_id.in_(forgotten) | LegRow.run_id.in_(runs))
        found.quotes = {name: quotes.get(run, []) for run, name in session.execute(subjects)}
        return found

    @property
    def hash(self) -> str:
        ids = [sorted(group) for group in (self.records, self.texts, self.private)]
        return short_hash([ids, sorted(self.revisions), self.quotes])

    def filter_file(self, text: str) -> str | None:
        """Return what may stay of one version of a file, or None if nothing may."""
        front = found[1] if (found := _FRONT.match(text)) else ""
        name, revision = (_value(front, key) for key in ("id", "revision"))
        if name in self.records and text not in self.texts and (name, revision) not in self.revisions:
            return None
        if indexed_meeting(text) in self.quotes and text not in self.texts:
            return None
        text = _REPEAT.sub(lambda quote: quote[0] if self._may_stay(*quote.groups()) else "", text)
        return _NAMING.sub(lambda link: "" if self._names_private(link[0]) else link[0], text)

    def filter_message(self, text: str) -> str:
        """Return a commit's message without private ids. It never has a meeting's words."""
        if not self._names_private(text):
            return text
        lines = [line for line in text.splitlines()[1:] if not self._names_private(line)]
        return "\n".join(("Update the records", *lines)).strip() + "\n"

    def _may_stay(self, quote: str, meeting: str) -> bool:
        return meeting not in self.quotes or quote.startswith(tuple(self.quotes[meeting]))

    def _names_private(self, text: str) -> bool:
        return not self.private.isdisjoint(_ID.findall(text))


def _once_shared(channel: str, own_folder: str) -> CompoundSelect[str, int]:
    """Select the ids and runs of a private channel's records that had a file, or a link, outside it."""
    paged = select(PageRow.name, PageRow.run_id).where(PageRow.archive != own_folder)
    ends = union(select(SuspendedLinkRow.source), select(SuspendedLinkRow.target))
    linked = select(RecordRow.name, RecordRow.run_id).where(RecordRow.name.in_(ends))
    return union(*(query.join(RunRow).filter_by(channel=channel) for query in (paged, linked)))


def _value(front: str, key: str) -> str:
    return found[1] if (found := re.search(rf"(?m)^{key}: *['\"]?([\w-]+)", front)) else ""
