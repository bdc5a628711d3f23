"""Reads the meetings in a folder, and works out when each was held."""

import datetime as dt
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from agents.records.meeting import Meeting, describe
from agents.records.meeting_title import in_file_name, is_meaningful
from agents.records.transcript import Transcript
from agents.text import day
from agents.text.dates import written
from bot import transcripts
from bot.cli.files import name_of
from bot.queries.same_meeting import content_of
from bot.transcripts.sources import LocalFiles

DOUBTFUL = "It may be a meeting, but is not plainly a transcript. --all takes such files too."


@dataclass(frozen=True)
class MeetingFile:
    name: str
    """Its path within the folder."""
    meeting: Meeting
    transcript: Transcript


def meetings_in(
    folder: Path, today: dt.date, doubtful_too: bool, leave: Callable[[str, str], None]
) -> list[MeetingFile]:
    """Return the meetings, oldest first. `leave` is given the name of every other file, and why."""
    files = []
    for path in _files(folder, leave):
        name = _name(path, folder)
        try:
            transcript = _read(path, doubtful_too)
            changed = min(today, dt.datetime.fromtimestamp(path.stat().st_mtime).astimezone().date())
            files.append(MeetingFile(name, _describe(transcript, PurePath(name), changed, today), transcript))
        except transcripts.MayBeAMeeting:
            leave(name, DOUBTFUL)
        except transcripts.NotATranscript:
            leave(name, "It does not look like a meeting.")
        except transcripts.Unreadable as why:
            leave(name, str(why))
    found: dict[str, MeetingFile] = {}
    for file in sorted(files, key=lambda one: one.meeting.date_assumed):
        if (first := found.setdefault(content_of(file.transcript), file)) is not file:
            leave(file.name, f"It has the same words as {first.name}.")
    return sorted(found.values(), key=lambda one: one.meeting.date)


def _files(folder: Path, leave: Callable[[str, str], None]) -> Iterator[Path]:
    """Yield the files at any depth, in the order of their names, without the hidden ones."""

    def refused(error: OSError) -> None:
        leave(_name(Path(error.filename), folder), f"{error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=refused):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(files + links) if not name.startswith(".")):
            if path.is_file():
                yield path
            else:
                leave(_name(path, folder), "It is not an ordinary file or folder.")


def _name(path: Path, folder: Path) -> str:
    return name_of(path.relative_to(folder))


def _read(path: Path, doubtful_too: bool) -> Transcript:
    try:
        return LocalFiles().read(str(path), asked=False)
    except transcripts.MayBeAMeeting:
        if not doubtful_too:
            raise
    return LocalFiles().read(str(path), asked=True)


def _describe(transcript: Transcript, path: PurePath, changed: dt.date, today: dt.date) -> Meeting:
    """Zoom gives every meeting a folder, so the title and the date may be in that one's name.

    Without a whole date, one is assumed from the day on which the file last `changed`. That goes for a date
    with no year too, as a history may span several.
    """
    dates = (date for part in reversed(path.parts) for date in written(part) if date.year)
    held = transcript.date or next((date.last_by(today) for date in dates), None)
    if held and held > today + dt.timedelta(1):
        raise transcripts.Unreadable(f"Its date, {day(held)}, is still to come.")
    name = path.name if is_meaningful(in_file_name(path.name)) else path.parent.name or path.name
    meeting = describe(transcript, name, "", held or changed)
    return meeting.model_copy(
        update={"date": held or meeting.date, "date_assumed": not held, "history": "imported"}
    )
