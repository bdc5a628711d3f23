"""An index of runs by thread, since every reply in a channel is looked up there."""

from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.create_index(op.f("ix_runs_thread_channel"), "runs", ["thread", "channel"])
