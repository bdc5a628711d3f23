"""Which actions each owner has been told of, and how often their message has been sent again."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    names = sa.JSON().with_variant(JSONB, "postgresql")
    op.add_column("recipients", sa.Column("told", names, nullable=False, server_default="[]"))
    op.add_column("recipients", sa.Column("resent", sa.Integer(), nullable=False, server_default="0"))
