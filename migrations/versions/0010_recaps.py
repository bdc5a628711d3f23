"""Marks the runs that exist, whose threads keep the messages and buttons that they have."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    column = sa.Column("before_recaps", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("runs", column)
    op.execute(sa.table("runs", sa.column(column.name, sa.Boolean())).update().values(before_recaps=True))
