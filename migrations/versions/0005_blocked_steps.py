"""Which other step a step is waiting for, and since when."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("steps", sa.Column("blocked_by", sa.Integer(), nullable=True))
    op.add_column("steps", sa.Column("blocked_since", sa.Double(), nullable=True))
