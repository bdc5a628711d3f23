"""Marks the runs that exist, whose threads keep the messages and buttons that they have."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("runs", sa.Column("before_recaps", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE runs SET before_recaps = TRUE")
