"""Private channels, the links that are suspended because of them, and what each Home shows."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "private_channels",
        sa.Column("channel", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("channel", name=op.f("pk_private_channels")),
    )
    op.create_table(
        "suspended_links",
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("relation", sa.String(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source"], ["records.name"], name=op.f("fk_suspended_links_source"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source", "relation", "target", name=op.f("pk_suspended_links")),
    )
    op.create_table(
        "homes",
        sa.Column("user", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("member", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("user", "run_id", name=op.f("pk_homes")),
    )
