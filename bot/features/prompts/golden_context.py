"""The part of a Context that the agents with tools use, with no run behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from agents.base import Draft, Remark
from agents.interfaces.repository import Repository
from agents.records import Record, Ref, Saved
from agents.records.plan import PlannedTask
from agents.records.task import Task
from agents.tools import Progress, Tool

Converse = Callable[[dict[str, object], Sequence[Tool[Any]], Progress | None], Any]


@dataclass(frozen=True)
class Forgetful:
    """A Checkpoint that keeps nothing: no trial carries on from another."""

    wanted: Callable[[], bool]

    def load(self, key: str) -> None:
        return None

    def save(self, key: str, body: str) -> None:
        pass

    def discard(self, key: str) -> None:
        pass

    def steering(self) -> Sequence[str]:
        return ()

    def alive(self) -> bool:
        return self.wanted()


@dataclass(frozen=True)
class ExerciseContext:
    """It is its own step, run and project, as an exercise has only one of each."""

    subject: Task
    only_repository: Repository
    run_loop: Converse
    made: Sequence[Record] = ()
    task: PlannedTask | None = None
    blockers: Sequence[Saved[Record]] = ()
    remarks: Sequence[Remark] = ()
    spent_usd: float = 0

    @property
    def step(self) -> Self:
        return self

    run = project = step

    def so_far(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [Saved(Ref(id=one.prefix, hash=one.hash), one) for one in self.made if isinstance(one, kind)]

    def rejected(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return ()

    def last_made(self, kind: type[Draft]) -> Sequence[Draft]:
        return ()

    def repository(self, name: str) -> Repository:
        return self.only_repository

    def converse(
        self, tools: Sequence[Tool[Any]], progress: Progress | None = None, **material: object
    ) -> Any:
        return self.run_loop(material, tools, progress)
