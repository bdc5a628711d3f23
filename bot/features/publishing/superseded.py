"""Works out the status that each of the team's ADRs should have, given the ADRs that supersede it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from agents.code.adr_status import is_retired, status_of, superseded_status
from agents.records.publication import File
from bot.features.publishing.file_states import GONE, Target
from bot.integrations.git.mirror import Mirror
from bot.store.tables import PageRow


@dataclass(frozen=True)
class Mark:
    path: str
    text: str | None
    """The file on the default branch. None if it is gone, or can't be marked."""
    status: str | None
    """What it should have."""
    former: str | None
    """What it has unless it is superseded."""
    rows: tuple[PageRow, ...]
    """Those of the meeting's ADRs that supersede it, or once did. It is written whenever one of them is."""


def marks(
    mirror: Mirror, commit: str, targets: Sequence[Target], files: Sequence[File], merged: Collection[str]
) -> list[Mark]:
    """Return a mark for each file that the meeting's ADRs supersede, or once did."""
    by_id = {file.id: file for file in files}
    involved: dict[str, list[Target]] = {}
    for target in targets:
        file = by_id.get(target.row.name)
        for path in dict.fromkeys((*(file.supersedes if file else ()), *(target.row.marked or ()))):
            involved.setdefault(path, []).append(target)

    def supersedes(target: Target, path: str) -> bool:
        file = by_id.get(target.row.name)
        # One that is held, as while its decision is being edited, keeps only what has been merged.
        stands = file and target.gist != GONE and (not file.held or file.id in merged)
        return bool(stands and file and path in file.supersedes)

    texts = markable(mirror, commit, involved)
    return [
        _mark(path, texts.get(path), [one.row for one in its], [one for one in its if supersedes(one, path)])
        for path, its in involved.items()
    ]


def markable(mirror: Mirror, commit: str, paths: Collection[str]) -> Mapping[str, str]:
    """Return the texts of those of these files whose status can be changed."""
    entries = {
        path: one for path, one in mirror.entries_at(commit, paths).items() if one.mode.startswith("100")
    }
    texts = mirror.texts(entries.values()) if entries else {}
    return {path: text for path, entry in entries.items() if can_be_marked(text := texts.get(entry, ""))}


def can_be_marked(text: str) -> bool:
    """Return whether writing a file back would keep all its other bytes."""
    return bool(text) and "\ufffd" not in text


def _mark(path: str, text: str | None, rows: Sequence[PageRow], standing: Sequence[Target]) -> Mark:
    if text is None:
        return Mark(path, None, None, None, tuple(rows))
    now, retired = status_of(text), is_retired(text)
    marked_by = [row for row in rows if retired and path in (row.marked or ()) and _label(row) in (now or "")]
    former = (marked_by[0].marked or {})[path] if marked_by else now
    if (retired and not marked_by) or any(one.row in marked_by for one in standing):
        status = now
    elif standing:
        status = superseded_status(text, path, _label(standing[0].row), standing[0].path)
    else:
        status = former
    return Mark(path, text, status, former, tuple(rows))


def _label(row: PageRow) -> str:
    return f"ADR-{row.number:04}"
