"""The one check of where a channel's records may be shown or sent.

A private channel's records stay in it, unless its project's `share_private` names it. Each function here may
ask Slack, so none is for use within a write. If Slack can't say, it raises: nothing is taken to be public.
"""

import logging
from collections.abc import Collection, Iterable

from sqlalchemy import select, union, update

from agents.base import Failure
from agents.records import Record
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.repeat import logging_failure
from bot.routing import Changed, name_of
from bot.store import privacy
from bot.store.links import DRAWS_ON, INDEXES, MENTIONS
from bot.store.runs import all_channels
from bot.store.tables import LegRow, LinkRow, RecordRow, RunRow, StepRow

log = logging.getLogger(__name__)


def is_private(engine: Engine, channel: str, afresh: bool = False) -> bool:
    """Return whether the channel's records stay in it. `afresh` trusts no earlier answer of Slack's."""
    return bool(_private_among(engine, [channel], afresh))


def readable_in(engine: Engine, channel: str) -> tuple[str, ...]:
    """Return the channels whose approved records may be shown in this one."""
    return _less_private(engine, channel, engine.frontend.readable_in(channel))


def open_to(engine: Engine, channel: str) -> tuple[str, ...]:
    """Return the channels whose approved records could be shown in this one if it had no guests."""
    return _less_private(engine, channel, engine.settings.project(channel).channels)


def require_shared(engine: Engine, channel: str, afresh: bool = False) -> None:
    if is_private(engine, channel, afresh):
        raise Failure(
            "That comes from a private channel, whose records stay in it, so nothing was sent. "
            f"To share them, add {channel} to its project's share_private in countersign.toml."
        )


def channels_quoted(run: Run, record: Record) -> list[str]:
    """Return the channels whose words would go outside with the record. Each must be `require_shared`."""
    quoted = (name for policy in run.policies for name in policy.quoted_in(run, record))
    if not (names := {*record.draws_on, *quoted}):
        return []
    homes = select(RunRow.channel).join(RecordRow).where(RecordRow.name.in_(names))
    return sorted(set(run.session.scalars(homes)))


def before_deciding(engine: Engine, run_id: int) -> None:
    """Ask again whether the channels that the run's cards name are private, as a card may predate that."""
    named = (
        select(LinkRow.target).join(RecordRow).filter_by(run_id=run_id).where(LinkRow.relation == MENTIONS)
    )
    homes = select(RunRow.channel).join(RecordRow).where(RecordRow.name.in_(named.correlate(None)))
    with engine.database.read() as session:
        channels = set(session.scalars(union(homes, select(RunRow.channel).filter_by(id=run_id))))
    if len(channels) > 1:
        _private_among(engine, channels)


def refresh(engine: Engine) -> None:
    """Notice the channels that have been made private or public, and changes to `share_private`."""
    with engine.database.read() as session:
        channels = all_channels(session)
    for channel in channels:
        with logging_failure(f"whether {channel} is private"):
            is_private(engine, channel)


def _less_private(engine: Engine, channel: str, channels: Collection[str]) -> tuple[str, ...]:
    hidden = _private_among(engine, channels) - {channel} if len(channels) > 1 else ()
    return tuple(one for one in channels if one not in hidden)


def _private_among(engine: Engine, channels: Iterable[str], afresh: bool = False) -> set[str]:
    with engine.database.read() as session:
        known = privacy.private_channels(session)
    found = set()
    for channel in channels:
        was = channel in known
        private = _ask(engine, channel, was, afresh)
        # Another worker may have had a later answer than this one's.
        if private != was and (private := _ask(engine, channel, was, afresh=True)) != was:
            _change(engine, channel, private)
        if private:
            found.add(channel)
    return found


def _ask(engine: Engine, channel: str, was: bool, afresh: bool) -> bool:
    if not engine.settings.project(channel).withholds_if_private(channel):
        return False
    answer = engine.frontend.is_private(channel, afresh)
    return was if answer is None else answer


def _change(engine: Engine, channel: str, private: bool) -> None:
    """Store that a channel is private or public, in one commit with every card and file that this changes."""
    with engine.database.read() as session:
        first = session.scalar(select(RunRow.id).filter_by(channel=channel).limit(1))
    if first is None:
        with engine.database.write() as session:
            privacy.set_private(session, channel, private)
        return
    standing = LegRow.trigger.in_([name_of(one) for one in engine.routing.routes if isinstance(one, Changed)])
    with engine.change(first) as run:
        for link, source, target in privacy.set_private(run.session, channel, private):
            run.also_changed |= {target} if link.relation == DRAWS_ON else {source, target}
            if link.relation not in INDEXES:
                run.relinked(link.source, link.target)
        kinds = [kind.kind for policy in engine.extensions.policies for kind in policy.shows_privacy]
        tells = RecordRow.gate | RecordRow.kind.in_(kinds)  # Their cards say what Approve does.
        waiting = select(RecordRow.run_id).filter_by(state="open").where(tells)
        # A card may say why a step had nothing to do, and offer to run it again.
        idle = select(StepRow.run_id).filter_by(state="idle").where(StepRow.says.is_not(None))
        own = RunRow.id.in_(union(waiting, idle, select(LegRow.run_id).where(standing)))
        run.also_changed.update(run.session.scalars(select(RunRow.id).filter_by(channel=channel).where(own)))
        again = update(LegRow).where(standing, LegRow.run_id.in_(run.also_changed))
        run.session.execute(again.values(subject_hash=""))
    log.info("The records of %s %s", channel, "now stay in it, as it is private" if private else "are shared")
