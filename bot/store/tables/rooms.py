"""The Zoom and Meet rooms whose meetings arrive by themselves."""

from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import Row


class RoomRow(Row):
    """A room that is mapped to a channel, or once was. It holds no meeting text."""

    __tablename__ = "rooms"

    code: Mapped[str] = mapped_column(primary_key=True)
    """Zoom's meeting id, or Meet's code."""
    service: Mapped[str]
    channel: Mapped[str]
    since: Mapped[float | None]
    """No meeting that began earlier is still to be fetched. None if the room is no longer mapped."""
    latest: Mapped[str | None]
    """The reference of the last meeting that arrived."""
    failing_since: Mapped[float | None]
    stopped_by: Mapped[str | None]
    """The cause that its channel is told, until it works again."""
