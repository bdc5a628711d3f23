"""The channels whose records stay in them, the links that are suspended for that, and what Homes show."""

from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import RecordName, Row


class PrivateChannelRow(Row):
    """A channel that was last seen to be private, and that its project does not share."""

    __tablename__ = "private_channels"

    channel: Mapped[str] = mapped_column(primary_key=True)


class SuspendedLinkRow(Row):
    """A link between a private channel's record and another channel's. It returns if they are shared."""

    __tablename__ = "suspended_links"

    source: Mapped[RecordName]
    relation: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)


class HomeRow(Row):
    """A run whose words are on someone's Home, which Slack keeps until it is drawn again."""

    __tablename__ = "homes"

    user: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(primary_key=True)
    member: Mapped[bool]
    """Whether they were in the run's channel."""
