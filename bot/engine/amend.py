"""How people change what was drafted: edit, weigh or restore it, add to it, or correct the meeting."""

import datetime as dt
from collections.abc import Collection
from typing import Any

from agents.records import Person, Weight
from agents.records.item import Item
from agents.records.transcript import masked_quotes
from bot.engine import relations
from bot.engine.assignment import assign_as_approver, identify, is_assignment, require_changeable
from bot.engine.card_views import CardViews, SeenCard, as_seen, existing_record
from bot.engine.core import Engine
from bot.engine.editable import NotSaid, addable, editable, has_type, require_not_forgotten, require_plausible
from bot.engine.reroute import reroute
from bot.engine.run import Refused, Run
from bot.store import records
from bot.store.tables import RecordRow


def edit(engine: Engine, run_id: int, seen: SeenCard, changes: dict[str, Any], by: str) -> None:
    """Apply an approver's changes to a card. Raise ValidationError on a bad value.

    Besides its editable fields, `changes` may have `without_quotes`: the places of the quotes to remove.
    """
    with engine.change(run_id) as run:
        row = as_seen(require_not_forgotten(run), CardViews(run), seen).row
        require_changeable(run, row)
        record, removed = run.as_shown(row), changes.get("without_quotes", ())
        changes = {name: changes[name] for name in editable(type(record)) if name in changes}
        for name, now in changes.items():
            was = getattr(record, name)
            # The same name with another user says whom that name means.
            if isinstance(now, Person) and isinstance(was, Person) and was != now and was.name == now.name:
                identify(run, [now], by)
        changes = {
            name: value for name, value in changes.items() if value != getattr(run.as_shown(row), name)
        }
        if removed or not is_assignment(record, changes):
            reword(run, row, changes, by, removed)
        elif changes:
            assign_as_approver(run, row, changes, by)


def reword(
    run: Run, row: RecordRow, changes: dict[str, Any], by: str, without_quotes: Collection[int] = ()
) -> None:
    """Make a new revision, which needs an approval of its own, inside a change of its run."""
    record, before = run.as_shown(row), row.body
    kept = tuple(one for place, one in enumerate(record.evidence) if place not in without_quotes)
    record = record.edited(changes) if changes else record
    if records.revise(run.session, row, record.model_copy(update={"evidence": masked_quotes(kept)}), by):
        row.state, row.author = "open", by
        run.notify("edited", row, by, before)
        run.log(by, "edited", f"{row.name} to {row.hash}")


def weigh(engine: Engine, run_id: int, seen: SeenCard, weight: Weight, by: str) -> None:
    """Make an item key or minor. That is no edit, and no verdict on it or on its agent."""
    with engine.change(run_id) as run:
        row = existing_record(run, seen.name)
        if (row.weight, row.weighed_by) == (weight, by):
            return  # A double click.
        card_view = as_seen(require_not_forgotten(run), CardViews(run), seen)
        if not card_view.record.has_weight or row.state not in ("open", "approved"):
            raise Refused(f"{row.name} can't be skipped or made key.")
        row.weight, row.weighed_by = weight, by
        run.log(by, "weighed", f"{row.name} as {weight}")


def restore(engine: Engine, run_id: int, name: str, by: str) -> None:
    """Give a card to a draft that a check had set aside."""
    with engine.change(run_id) as run:
        row = existing_record(run, name)
        if row.state == "aside":
            run.notify("restored", row, by)
            row.restored = True
            run.log(by, "restored", name)


def add(engine: Engine, run_id: int, kind: str, text: str, said: str, by: str) -> str:
    """Add a missed item, as a draft like any other. `said` are words of the transcript that support it."""
    with engine.view(run_id) as run:
        transcript, item = require_not_forgotten(run).transcript(), _addable(run, kind)
    evidence = transcript.cite(transcript.find(said)) if transcript else ()
    if said.strip() and not evidence:
        raise NotSaid("I can't find those words in the transcript. Try fewer, exactly as it has them.")
    warnings = () if evidence else ("No words from the meeting were given for this.",)
    return add_item(engine, run_id, item(text=text, evidence=evidence, warnings=warnings), by)


def add_item(engine: Engine, run_id: int, record: Item, by: str) -> str:
    """Add an item as a draft, unless a person has added the same one, and return its id."""
    with engine.change(run_id) as run:
        _addable(require_not_forgotten(run), record.kind)
        twin = next((row for row in run.records.values() if row.author and row.hash == record.hash), None)
        if twin and twin.kind == record.kind:
            raise Refused(f"That has already been added, as {twin.name}.")
        row = run.add_draft(record, author=by)
        run.notify("added", row, by)
        run.log(by, "added", row.name)
    return row.name


def _addable(run: Run, kind: str) -> type[Item]:
    if not (item := {known.kind: known for known in addable(run)}.get(kind)):
        raise Refused(f"This kind of meeting has no {kind}s. Change its kind first.")
    return item


def set_date(engine: Engine, run_id: int, day: dt.date, by: str) -> None:
    """Change the run's date, and resolve "by Friday" again. An approved record whose dates move reopens."""
    require_plausible(day)
    with engine.change(run_id) as run:
        redate(require_not_forgotten(run), day, by)


def redate(run: Run, day: dt.date, by: str) -> None:
    """Do what `set_date` does, inside a change of the run."""
    for row in run.records.values():
        before = run.read(row)
        after = before.dated(day)
        moved = any(getattr(before, name) != getattr(after, name) for name in editable(type(before)))
        if after == before or (row.state == "approved" and not moved):
            continue
        # The checks were about the words, which have not changed.
        checked_as = row.checked_as
        if records.revise(run.session, row, after, by):
            row.checked_as = checked_as
            if row.state == "approved":
                # With an author, a Redo leaves it be.
                row.state, row.author = "open", row.author or by
    relations.redate(run, day)
    for policy in run.policies:
        policy.on_redate(run)
    run.log(by, "dated", run.subject.name)


def set_type(engine: Engine, run_id: int, type: str, by: str) -> None:
    """Change a meeting's type. It takes that type's route from where it has got to."""
    with engine.change(run_id) as run:
        if not has_type(require_not_forgotten(run)):
            raise Refused("Only an uploaded meeting has a kind.")
        before = run.read(run.subject)
        meeting = before.model_validate(dict(before) | {"type": type})
        if records.revise(run.session, run.subject, meeting, by):
            reroute(run, run.routing.trigger_for(meeting))
            run.log(by, "retyped", f"{run.subject.name} as {type}")
