"""What passes between the bot and the owners of actions."""

import datetime as dt
from typing import Literal

from sqlalchemy import JSON, ForeignKey, String
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import RecordName, Row

Response = Literal["accepted", "declined"]


class RecipientRow(Row):
    """Someone who is owed, or has been sent, a direct message with their actions from a meeting."""

    __tablename__ = "recipients"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    due: Mapped[float | None] = mapped_column(index=True)
    """When to see whether it can be sent. None once it has been released or passed over."""
    conversation: Mapped[str | None]
    """Where it goes, from when it is released."""
    link: Mapped[str | None]
    """To the meeting's thread."""
    may_approve: Mapped[bool] = mapped_column(default=False)
    """As it was on release. It only chooses the buttons, and each click is checked."""
    told: Mapped[list[str]] = mapped_column(
        JSON().with_variant(JSONB, "postgresql"), default=list, server_default="[]"
    )
    """The ids of those of their actions for which no message is owed."""
    resent: Mapped[int] = mapped_column(default=0, server_default="0")
    """How often the message has been replaced by a new one, since an update notifies nobody."""


class ResponseRow(Row):
    """The last thing that an owner said of an action: that they accept it, or that it is not theirs."""

    __tablename__ = "responses"

    action: Mapped[RecordName]
    user: Mapped[str]
    response: Mapped[Response] = mapped_column(String)
    terms: Mapped[str]
    """A hash of the statement, the owner and the date as they left them."""


class OptOutRow(Row):
    """Someone who wants no direct messages about their actions."""

    __tablename__ = "opt_outs"

    user: Mapped[str] = mapped_column(primary_key=True)


class ReminderRow(Row):
    """One action in the reminder that its owner got on one day."""

    __tablename__ = "reminders"

    user: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[dt.date] = mapped_column(primary_key=True)
    """In their time zone."""
    action: Mapped[str] = mapped_column(primary_key=True)
    """No foreign key: when the action is erased, this row is how its words are found in Slack."""
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    conversation: Mapped[str]
    drawn: Mapped[int | None]
    """The version of the run that the message shows. None until it has been sent."""
