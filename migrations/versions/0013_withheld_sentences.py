"""What is withheld of each record, and what was withheld from each person who decided on one."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    sentences = sa.JSON().with_variant(JSONB, "postgresql")
    for table in ("records", "reviews"):
        op.add_column(table, sa.Column("withheld", sentences, nullable=False, server_default="[]"))
