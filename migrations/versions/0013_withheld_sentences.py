"""What is withheld of each record, and what was withheld from each person who decided on one."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table in ("records", "reviews"):
        op.add_column(table, sa.Column("withheld", sa.JSON(), nullable=False, server_default="[]"))
