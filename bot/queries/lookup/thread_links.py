"""Adds to a tool's result the links to its meetings' threads."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import select

from agents.interfaces.lookup_results import Occurrence
from bot.engine.core import Engine
from bot.store.tables import RunRow

Result = TypeVar("Result", bound=BaseModel)

AT_ONCE = 8
"""Each link is a call to Slack, and a page may name many meetings."""


class ThreadLinks:
    """Asks for each link once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._urls: dict[int, str | None] = {}

    def added_to(self, result: Result) -> Result:
        if new := set(_runs(result)) - self._urls.keys():
            with self._engine.database.read() as session:
                rows = session.scalars(select(RunRow).where(RunRow.id.in_(new))).all()
            with ThreadPoolExecutor(AT_ONCE) as pool:
                urls = pool.map(self._engine.frontend.link_to, rows)
                self._urls.update(zip((row.id for row in rows), urls, strict=True))
        linked: Result = _linked(result, self._urls)
        return linked


def _runs(part: object) -> Iterator[int]:
    if isinstance(part, Occurrence):
        yield part.run
    elif isinstance(part, BaseModel | tuple):
        for one in dict(part).values() if isinstance(part, BaseModel) else part:
            yield from _runs(one)


def _linked(part: Any, urls: Mapping[int, str | None]) -> Any:
    if isinstance(part, Occurrence):
        return part.model_copy(update={"url": urls.get(part.run)})
    if isinstance(part, BaseModel):
        return part.model_copy(update={name: _linked(value, urls) for name, value in part})
    return tuple(_linked(one, urls) for one in part) if isinstance(part, tuple) else part
