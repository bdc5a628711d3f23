"""Takes forgotten words out of this worker's data folder, and private records out of a project's folder.

It goes by the database alone, so it also covers what was forgotten on another worker, just before a crash,
or by an earlier release.
"""

import time
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from agents.architecture.diagram_updater import diagram_updater
from agents.records import short_hash
from agents.ship.implementer import implementer
from agents.ship.planner import planner
from bot.engine.core import Engine
from bot.features.publishing import page_store, record_history
from bot.features.publishing.unwanted_words import UnwantedWords, erasure_state
from bot.features.publishing.work_tree import WorkTree
from bot.integrations.git import pruning
from bot.repeat import logging_failure
from bot.sandbox.folders import remove, scratch
from bot.store.tables import ProposalRow, RunRow, StepRow

_FORGOTTEN = select(RunRow.id, RunRow.version).filter_by(state="forgotten").order_by(RunRow.id)


class Eraser:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._home = engine, engine.settings.home
        self._done: dict[Path, str] = {}
        """For each folder, the state of the database that it was last found to agree with."""

    def catch_up(self) -> None:
        """Clean each folder that is behind. A job returns whether it finished, and is otherwise run again."""
        with self._engine.database.read() as session:
            state = erasure_state(session)
        if not state:
            return
        jobs = {git.parent: self._erase_history for git in self._home.glob("records/*/.git")}
        jobs |= {
            self._home / "benches": self._remove_checkouts,
            self._home / "repositories": self._prune_mirrors,
        }
        for folder, job in {**jobs, self._home: self._blank_paths}.items():
            if self._done.get(folder) != state and folder.exists() and not self._engine.winding_down:
                with logging_failure(f"that {folder} holds nothing forgotten"):
                    if job(folder):
                        self._done[folder] = state

    def _erase_history(self, folder: Path) -> bool:
        tree = WorkTree(folder, lambda: not self._engine.winding_down)
        with tree.locked():
            with self._engine.database.read() as session:
                unwanted = UnwantedWords.read(session, self._engine.settings, f"records/{folder.name}")
            record_history.erase(tree, unwanted)
        return True

    def _blank_paths(self, _: Path) -> bool:
        with self._engine.database.write() as session:
            changed = page_store.blank_erased(session)
        if changed:
            self._engine.database.scrub()
        return True

    def _remove_checkouts(self, folder: Path) -> bool:
        with scratch(folder):  # It removes those that killed processes left.
            return True

    def _prune_mirrors(self, folder: Path) -> bool:
        """Prune the mirrors, unless a step may be using one. Packing is costly, so it is noted on disk."""
        agents = (planner.name, implementer.name, diagram_updater.name)
        builders = select(StepRow.run_id).where(StepRow.agent.in_(agents))
        built = _FORGOTTEN.where(RunRow.id.in_(builders.union(select(ProposalRow.run_id))))
        others = select(ProposalRow.head).filter_by(state="open").join(RunRow)
        with self._engine.database.read() as session:
            runs = [list(row) for row in session.execute(built)]
            keep: Sequence[str | None] = session.scalars(others.where(RunRow.state != "forgotten")).all()
        note = folder / "erased"
        if not runs or (note.exists() and note.read_text() == short_hash(runs)):
            return True
        if self._mirrors_in_use():
            return False
        # git goes by whole seconds, and must tell what is there now from what the next step builds.
        before = int(time.time())
        time.sleep(1)
        if self._mirrors_in_use():
            return False
        for mirror in folder.glob("*/mirror.git"):
            pruning.prune(mirror, list(filter(None, keep)), before)
            remove(mirror.with_name("results"))  # What a branch's tests printed may quote its code.
        note.write_text(short_hash(runs))
        return True

    def _mirrors_in_use(self) -> bool:
        running = select(RunRow.channel).join(StepRow).where(StepRow.state == "running").distinct()
        with self._engine.database.read() as session:
            return any(self._engine.settings.project(name).repositories for name in session.scalars(running))
