"""When a step began to wait for a failing service and is next tried, and what a call has cost so far."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("steps", sa.Column("waiting_since", sa.Double(), nullable=True))
    op.add_column("steps", sa.Column("retry_at", sa.Double(), nullable=True))
    op.add_column("calls", sa.Column("usd_so_far", sa.Double(), nullable=True))
