"""Indexes with which the poll reads only open pull requests and the last day's runs."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_index(op.f("ix_pulls_channel_repo_open"), "pulls", ["channel", "repo", "open"])
    op.create_index(op.f("ix_pulls_run_id_channel_repo"), "pulls", ["run_id", "channel", "repo"])
    op.create_index(op.f("ix_runs_started_at"), "runs", ["started_at"])
