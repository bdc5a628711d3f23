"""The personal tokens with which coding agents read the record."""

from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import NEVER_REUSE_IDS, Id, Row


class TokenRow(Row):
    """One token. Revoking it deletes the row."""

    __tablename__ = "tokens"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    hash: Mapped[str] = mapped_column(unique=True)
    """The token's SHA-256. The token itself is stored nowhere."""
    user: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    """What its owner calls it, if anything."""
    expires: Mapped[float]
    counted_since: Mapped[float | None]
    """When the latest minute of calls began. None if it has never been used."""
    calls: Mapped[int] = mapped_column(default=0)
    """How many it has made since then."""
