"""An index from which background loops learn whether any run has changed or been forgotten."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index(op.f("ix_runs_state_version"), "runs", ["state", "version"])
