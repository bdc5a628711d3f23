"""Fills the index in a thread of its own, so that a large backlog holds up no poll."""

import time

from agents.base import Failure
from bot.engine.core import Engine
from bot.features.backlog.following import readers
from bot.queries.indexing import VECTORS, within
from bot.repeat import logging_failure
from bot.store import embedding, issue_search

PAUSE = 2
"""Seconds between rounds, so a tracker gets at most 30 requests a minute."""
VECTOR_SECONDS = 4
"""For each home in a round."""


class Filler:
    """Each call reads a page for each home that is behind, and makes some of the vectors that are missing."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._readers = engine, readers(engine).values()
        self._model, self._model_due = engine.settings.config.similarity_model, 0.0

    def __call__(self) -> None:
        for reader in self._readers:
            with logging_failure(f"the issues of {reader.home}"):
                state = reader.state()
                # After a failure, the poll tries again at its own pace.
                if state.behind and not (state.trouble or self._engine.winding_down):
                    reader.follow(state)
                self._make_vectors(state.id)

    def _make_vectors(self, backlog: int) -> None:
        database, keep_going = self._engine.database, within(self._engine, VECTOR_SECONDS)
        while keep_going() and time.monotonic() >= self._model_due:
            with database.read() as session:
                waiting = issue_search.unembedded(session, self._model, backlog, VECTORS)
            if not waiting:
                return
            try:
                issue_search.embed(database, self._model, waiting)
            except Failure:
                self._model_due = time.monotonic() + embedding.RETRY_SECONDS
                raise
