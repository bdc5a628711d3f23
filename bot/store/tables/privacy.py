"""The channels whose records stay in them, and the links that are set aside for that reason."""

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
