"""The pull requests of a project's people."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "followed",
        sa.Column("repo", sa.String(), nullable=False),
        sa.Column("read_to", sa.Double(), nullable=False),
        sa.Column("homes", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("repo", name=op.f("pk_followed")),
    )
    op.create_table(
        "team_pulls",
        sa.Column("repo", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("draft", sa.Boolean(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("branch", sa.String(), nullable=False),
        sa.Column("head", sa.String(), nullable=False),
        sa.Column("into", sa.String(), nullable=False),
        sa.Column("fork", sa.Boolean(), nullable=False),
        sa.Column("stranger", sa.Boolean(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("opened_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double(), nullable=True),
        sa.Column("merge_commit", sa.String(), nullable=True),
        sa.Column("into_default", sa.Boolean(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("ours", sa.Boolean(), nullable=False),
        sa.Column("hotfix", sa.Boolean(), nullable=False),
        sa.Column("reverted", sa.Boolean(), nullable=False),
        sa.Column("moved_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("repo", "number", name=op.f("pk_team_pulls")),
    )
    op.create_index(op.f("ix_team_pulls_repo_state_moved_at"), "team_pulls", ["repo", "state", "moved_at"])
    op.create_index(
        op.f("ix_team_pulls_repo_author_state_moved_at"),
        "team_pulls",
        ["repo", "author", "state", "moved_at"],
    )
    op.create_table(
        "pull_names",
        sa.Column("repo", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo", "number"],
            ["team_pulls.repo", "team_pulls.number"],
            name=op.f("fk_pull_names_repo"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("repo", "number", "name", name=op.f("pk_pull_names")),
    )
    op.create_index(op.f("ix_pull_names_name"), "pull_names", ["name"])
    op.create_table(
        "authors",
        sa.Column("repo", sa.String(), nullable=False),
        sa.Column("login", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("repo", "login", name=op.f("pk_authors")),
    )
