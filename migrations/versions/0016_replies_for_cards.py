"""Whether a reply in a run's thread is for a card, and so steers nothing."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("steering", sa.Column("for_card", sa.Boolean(), nullable=False, server_default=sa.false()))
