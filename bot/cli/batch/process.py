"""One `process` command. Each meeting is compared with the folder's records, and with earlier meetings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from bot.cli import terminal
from bot.cli.batch import existing_records
from bot.cli.batch.ids import Names, fingerprint, reserve
from bot.cli.batch.proposal import Proposal
from bot.cli.terminal import Drafted, Processed, Saved, Terminal
from bot.engine.core import Engine
from bot.settings import Settings


@dataclass(frozen=True)
class _Given:
    name: str
    transcript: Transcript
    meeting: Meeting
    words: str


class Batch:
    def __init__(
        self, settings: Settings, channel: str, out: Path | None, say: Callable[[str], None]
    ) -> None:
        self._settings, self._channel, self._out, self._say = settings, channel, out, say
        self._audience, self._names = Terminal(), Names()

    def process(
        self, named: Sequence[tuple[str, Transcript]], comment: str, only_new: bool, patience: float = 0
    ) -> Iterator[Processed]:
        """Works in date order, and answers in the order given."""
        given = [_Given(n, t, terminal.meeting_in(t, n, comment), fingerprint(t)) for n, t in named]
        for one in [one for one in given if only_new and self._is_saved(one)]:
            self._say(f"{one.name}: passed over, as its records are already in {self._out}.")
            given.remove(one)
        # The same words are the same meeting, and a copy compared with it would be all repeats.
        firsts: dict[str, _Given] = {}
        for one in sorted(given, key=lambda one: one.meeting.date):
            firsts.setdefault(one.words, one)
        waiting, done = iter(firsts.values()), dict[str, Processed]()
        with terminal.engine_for(self._settings, patience=patience) as engine:
            engine = replace(self._shelved(engine), frontend=self._audience)
            for one in given:
                while one.words not in done:
                    due = next(waiting)
                    done[due.words] = self._work(engine, due)
                as_copy = {"file": one.name, "cost_usd": 0.0, "saved": None}
                yield done[one.words].model_copy(update={} if firsts[one.words] is one else as_copy)

    def _shelved(self, engine: Engine) -> Engine:
        if not self._out:
            return engine
        self._out.mkdir(parents=True, exist_ok=True)
        records = existing_records.read(self._out, self._say)
        reserve(engine, (entry.id for entry in records))
        return replace(engine, shelf=records)

    def _work(self, engine: Engine, one: _Given) -> Processed:
        others = replace(engine, shelf=[entry for entry in engine.shelf if one.words not in entry.id])
        drafted = terminal.draft(
            others, one.meeting, one.transcript, one.name, self._channel, None, self._say
        )
        return self._keep(drafted, one, self._out) if self._out else drafted.result

    def _keep(self, drafted: Drafted, one: _Given, out: Path) -> Processed:
        result = self._names.give(drafted.result, one.words)
        if result.failures or self._is_saved(one):
            # No file may point at a draft that has none.
            self._audience.dismiss(drafted.run)
            why = "a step failed" if result.failures else f"its records are already in {out}"
            self._say(f"{one.name}: nothing written, as {why}.")
            return result
        proposal = Proposal(result, drafted.card_views, one.words)
        paths = {
            path.stem: path.relative_to(out).as_posix() for path in existing_records.files_in(out)
        } | proposal.paths
        _write(out, {path: proposal.page(id, paths) for id, path in proposal.paths.items()})
        files = [str(out / path) for path in proposal.paths.values()]
        self._say(f"{one.name}: wrote {len(files)} file{'s' * (len(files) != 1)} in {out}.")
        saved = Saved(transcript=one.words, files=files, title=proposal.title, checklist=proposal.checklist)
        return result.model_copy(update={"saved": saved})

    def _is_saved(self, one: _Given) -> bool:
        """One file is enough: people may have dropped the others."""
        return bool(
            self._out and any(f"-{one.words}" in path.name for path in existing_records.files_in(self._out))
        )


def _write(folder: Path, pages: dict[str, str]) -> None:
    """All of them or none, as one file would pass for a meeting that has been dealt with."""
    placed: list[Path] = []
    with TemporaryDirectory(dir=folder, prefix=".") as staging:
        staged = {folder / path: Path(staging, Path(path).name) for path in pages}
        for draft, text in zip(staged.values(), pages.values(), strict=True):
            draft.write_bytes(text.encode())
        try:
            for target, draft in staged.items():
                target.parent.mkdir(exist_ok=True)
                placed.append(draft.rename(target))
        except BaseException:
            for target in placed:
                target.unlink()
            raise
