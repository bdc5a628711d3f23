"""Each record's weight. Those that exist are key, and so go on waiting as they did."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("records", sa.Column("weight", sa.String(), nullable=False, server_default="key"))
    op.add_column("records", sa.Column("weighed_by", sa.String(), nullable=True))
