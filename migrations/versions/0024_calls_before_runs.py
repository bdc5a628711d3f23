"""A call may come before its run, as the one that describes a file's layout does."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    with op.batch_alter_table("calls") as calls:
        calls.alter_column("run_id", existing_type=sa.Integer(), nullable=True)
        calls.alter_column("step_id", existing_type=sa.Integer(), nullable=True)
        calls.add_column(sa.Column("file_hash", sa.String(), nullable=True))
