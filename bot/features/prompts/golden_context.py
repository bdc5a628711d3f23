"""The part of a Context that the agents with tools use, with no run behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agents.base import Draft, Remark
from agents.interfaces.repository import Repository
from agents.records import Record, Ref, Saved
from agents.records.plan import PlannedTask
from agents.records.task import Task
from agents.tools import Progress, Tool

Converse = Callable[[dict[str, object], Sequence[Tool[Any]], Progress | None], Any]


@dataclass(frozen=True)
class Forgetful:
    """A Notebook that keeps nothing: no trial carries on from another."""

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
    origin: Task
    only_repository: Repository
    door: Converse
    made: Sequence[Record] = ()
    task: PlannedTask | None = None
    blockers: Sequence[Saved[Record]] = ()
    remarks: Sequence[Remark] = ()
    spent_usd: float = 0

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
        return self.door(material, tools, progress)
