"""Schedules and stand-ups."""

import datetime as dt
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import (
    NEVER_REUSE_IDS,
    Id,
    Now,
    Row,
    TurnState,
)


class ScheduleRow(Row):
    """When a channel gets its digests, alerts and briefings."""

    __tablename__ = "schedules"

    channel: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[dict[str, Any]]
    set_at: Mapped[Now]
    """No slot from before this is made up for."""


class StandupRow(Row):
    """A channel's stand-up: its questions and times."""

    __tablename__ = "standups"

    channel: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[dict[str, Any]]


class ParticipantRow(Row):
    """Someone who has joined a stand-up, with their name and time zone as Slack last gave them."""

    __tablename__ = "participants"

    channel: Mapped[str] = mapped_column(ForeignKey("standups.channel"), primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    zone: Mapped[str]
    away_from: Mapped[dt.date | None]
    """None if they went at once."""
    back_on: Mapped[dt.date | None]

    def is_away(self, day: dt.date) -> bool:
        return bool(self.back_on and (self.away_from or day) <= day < self.back_on)


class TurnRow(Row):
    """One person's part in one day's stand-up."""

    __tablename__ = "turns"

    channel: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[dt.date] = mapped_column(primary_key=True)
    """The summary's, in the stand-up's zone."""
    user: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    state: Mapped[TurnState]
    """The cut-off settles who was "away" or "missing"."""
    asked_at: Mapped[float | None]
    dm: Mapped[str | None]
    """The conversation in which they were asked."""
    questions: Mapped[dict[str, Any]]
    """As their form had them."""
    answers: Mapped[dict[str, Any]]
    answered_at: Mapped[float | None]
    """An edit leaves it, so that they keep their place in the summary."""
    blocker_id: Mapped[int | None] = mapped_column(ForeignKey("blockers.id", ondelete="SET NULL"), index=True)
    """The one that their answer raised, or said again."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)


class BlockerRow(Row):
    __tablename__ = "blockers"
    __table_args__ = (UniqueConstraint("channel", "day", "user"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    channel: Mapped[str]
    day: Mapped[dt.date]
    user: Mapped[str]
    name: Mapped[str]
    text: Mapped[str]
    cleared_by: Mapped[str | None]
    cleared_at: Mapped[float | None]
