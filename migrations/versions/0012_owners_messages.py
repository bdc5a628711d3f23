"""Who gets a message with their actions, what they answer, and who wants none."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "recipients",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("user", sa.String(), nullable=False),
        sa.Column("due", sa.Double(), nullable=True),
        sa.Column("conversation", sa.String(), nullable=True),
        sa.Column("link", sa.String(), nullable=True),
        sa.Column("may_approve", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_recipients_run_id")),
        sa.PrimaryKeyConstraint("run_id", "user", name=op.f("pk_recipients")),
    )
    op.create_index(op.f("ix_recipients_due"), "recipients", ["due"])
    op.create_table(
        "responses",
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("user", sa.String(), nullable=False),
        sa.Column("response", sa.String(), nullable=False),
        sa.Column("terms", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["action"], ["records.name"], name=op.f("fk_responses_action"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("action", name=op.f("pk_responses")),
    )
    op.create_table(
        "opt_outs",
        sa.Column("user", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("user", name=op.f("pk_opt_outs")),
    )
