"""Merges two items: one stays the record, and the other becomes a repeat of it."""

from dataclasses import replace

from agents.interfaces.memory import Link
from agents.records import Ref
from agents.records.item import Item
from bot.engine import privacy, relations
from bot.engine.assignment import require_changeable
from bot.engine.card_views import CardViews, Outdated, existing_record
from bot.engine.core import Engine
from bot.engine.decide import apply_verdict
from bot.engine.relations import CardRelation
from bot.engine.run import Refused
from bot.store.tables import RunRow


def merge(engine: Engine, run_id: int, repeat: Ref, into: Ref, by: str) -> None:
    """Link the two revisions. A draft is approved, as a repeat and as nothing more."""
    with engine.view(run_id) as run:
        channel = run.row.channel
    readable = privacy.readable_in(engine, channel)
    with engine.change(run_id) as run:
        row, kept = existing_record(run, repeat.id), run.graph.row(into.id)
        require_changeable(run, row)
        if row.hash != repeat.hash:
            raise Outdated(row.name)
        if not kept or run.session.get_one(RunRow, kept.run_id).channel not in readable:
            raise Refused(f"The channel of {row.name} has no record of {into.id}.")
        if kept is row or kept.kind != row.kind or not isinstance(run.read(row), Item):
            raise Refused("Only two items of the same kind can be merged.")
        if (kept.state, kept.hash, run.graph.successor(into.id)) != ("approved", into.hash, into.id):
            raise Outdated(into.id)
        merged = CardRelation(Link(row.name, "repeats", into.id), into.id, "Repeats", run.row.held, None)
        if row.state == "open":
            apply_verdict(run, replace(CardViews(run).of(row), relations=(merged,)), "approved", by)
        else:
            relations.approve(run, row, (*relations.made(run, row), merged))
        run.log(by, "merged", f"{row.name} into {into.id}")
