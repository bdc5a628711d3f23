"""Processes a batch of transcripts, comparing each with the folder's records and with earlier meetings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from bot.cli import terminal
from bot.cli.batch import existing_records
from bot.cli.batch.ids import LastingIds, reserve, transcript_hash
from bot.cli.batch.proposal import Proposal
from bot.cli.drafting import DraftedMeeting, ProcessedMeeting, SavedFiles, describe_meeting, draft
from bot.cli.terminal import Terminal
from bot.engine.core import Engine
from bot.settings import Settings


@dataclass(frozen=True)
class _Input:
    name: str
    transcript: Transcript
    meeting: Meeting
    hash: str


class Batch:
    def __init__(
        self, settings: Settings, channel: str, out: Path | None, say: Callable[[str], None]
    ) -> None:
        self._settings, self._channel, self._out, self._say = settings, channel, out, say
        self._frontend, self._ids = Terminal(), LastingIds()

    def process(
        self, named: Sequence[tuple[str, Transcript]], comment: str, only_new: bool, patience: float = 0
    ) -> Iterator[ProcessedMeeting]:
        """Draft the meetings in date order, and yield their results in the order given."""
        given = [_Input(n, t, describe_meeting(t, n, comment), transcript_hash(t)) for n, t in named]
        for one in [one for one in given if only_new and self._is_saved(one)]:
            self._say(f"{one.name}: passed over, as its records are already in {self._out}.")
            given.remove(one)
        # The same words are the same meeting, and a copy compared with it would be all repeats.
        firsts: dict[str, _Input] = {}
        for one in sorted(given, key=lambda one: one.meeting.date):
            firsts.setdefault(one.hash, one)
        waiting, done = iter(firsts.values()), dict[str, ProcessedMeeting]()
        with terminal.engine_for(self._settings, patience=patience) as engine:
            engine = replace(self._with_existing_records(engine), frontend=self._frontend)
            for one in given:
                while one.hash not in done:
                    due = next(waiting)
                    done[due.hash] = self._draft(engine, due)
                as_copy = {"file": one.name, "cost_usd": 0.0, "saved": None}
                yield done[one.hash].model_copy(update={} if firsts[one.hash] is one else as_copy)

    def _with_existing_records(self, engine: Engine) -> Engine:
        if not self._out:
            return engine
        self._out.mkdir(parents=True, exist_ok=True)
        records = existing_records.read(self._out, self._say)
        reserve(engine, (entry.id for entry in records))
        return replace(engine, file_records=records)

    def _draft(self, engine: Engine, one: _Input) -> ProcessedMeeting:
        others = replace(
            engine, file_records=[entry for entry in engine.file_records if one.hash not in entry.id]
        )
        drafted = draft(others, one.meeting, one.transcript, one.name, self._channel, None, self._say)
        return self._save(drafted, one, self._out) if self._out else drafted.result

    def _save(self, drafted: DraftedMeeting, one: _Input, out: Path) -> ProcessedMeeting:
        result = self._ids.apply(drafted.result, one.hash)
        if result.failures or self._is_saved(one):
            # No file may point at a draft that has none.
            self._frontend.dismiss(drafted.run)
            why = "a step failed" if result.failures else f"its records are already in {out}"
            self._say(f"{one.name}: nothing written, as {why}.")
            return result
        proposal = Proposal(result, drafted.card_views, one.hash)
        paths = {
            path.stem: path.relative_to(out).as_posix() for path in existing_records.files_in(out)
        } | proposal.paths
        _write(out, {path: proposal.page(id, paths) for id, path in proposal.paths.items()})
        files = [str(out / path) for path in proposal.paths.values()]
        self._say(f"{one.name}: wrote {len(files)} file{'s' * (len(files) != 1)} in {out}.")
        saved = SavedFiles(
            transcript=one.hash, files=files, title=proposal.title, checklist=proposal.checklist
        )
        return result.model_copy(update={"saved": saved})

    def _is_saved(self, one: _Input) -> bool:
        """Return whether any of its files is in the folder. Reviewers may have deleted the others."""
        return bool(
            self._out and any(f"-{one.hash}" in path.name for path in existing_records.files_in(self._out))
        )


def _write(folder: Path, pages: dict[str, str]) -> None:
    """Write all the files or none, since a single file would make the meeting look processed."""
    placed: list[Path] = []
    with TemporaryDirectory(dir=folder, prefix=".") as staging:
        staged = {folder / path: Path(staging, Path(path).name) for path in pages}
        for file, text in zip(staged.values(), pages.values(), strict=True):
            file.write_bytes(text.encode())
        try:
            for target, file in staged.items():
                target.parent.mkdir(exist_ok=True)
                placed.append(file.rename(target))
        except BaseException:
            for target in placed:
                target.unlink()
            raise
