"""Mapped rooms, and what tells that two transcripts are of one meeting."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.create_table(
        "rooms",
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("since", sa.Double(), nullable=True),
        sa.Column("latest", sa.String(), nullable=True),
        sa.Column("failing_since", sa.Double(), nullable=True),
        sa.Column("stopped_by", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("code", name=op.f("pk_rooms")),
    )
    op.add_column("runs", sa.Column("sketch", sa.String(), nullable=True))
    op.create_index(op.f("ix_runs_held"), "runs", ["held"])
