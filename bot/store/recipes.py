"""Finds the recipe that people have approved for a repository."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import Ref, Saved
from agents.records.recipe import Recipe
from agents.records.task import Task
from bot.store.tables import LegRow, RecordRow, RunRow


def approved_recipe(session: Session, channels: Collection[str], location: str) -> Saved[Recipe] | None:
    """Return the newest that stands approved in these channels. That of a manual run does not count."""
    query = (
        select(RecordRow.name, RecordRow.hash, RecordRow.body)
        .filter_by(kind=Recipe.kind, state="approved")
        .join(LegRow, LegRow.id == RecordRow.leg_id)
        .join(RunRow, RunRow.id == RecordRow.run_id)
        .where(LegRow.trigger == Task.kind, RunRow.channel.in_(channels))
        .order_by(RecordRow.id.desc())
    )
    for name, hash, body in session.execute(query).all():
        if (recipe := Recipe.model_validate(body)).location == location:
            return Saved(Ref(id=name, hash=hash), recipe)
    return None
