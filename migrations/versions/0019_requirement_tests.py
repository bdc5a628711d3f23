"""The pull requests, files and tests that each decision and requirement was merged with."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column(
        "team_pulls", sa.Column("examined", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_index(op.f("ix_team_pulls_repo_state_examined"), "team_pulls", ["repo", "state", "examined"])
    op.create_table(
        "builds",
        *_of_a_record("builds"),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("basis", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("record", "repo", "number", name=op.f("pk_builds")),
    )
    op.create_table(
        "built_files",
        *_of_a_record("built_files"),
        sa.Column("path", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("record", "repo", "path", name=op.f("pk_built_files")),
    )
    op.create_index(op.f("ix_built_files_repo_path"), "built_files", ["repo", "path"])
    op.create_table(
        "linked_tests",
        sa.Column("id", sa.Integer(), nullable=False),
        *_of_a_record("linked_tests"),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("removed_by", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_linked_tests")),
    )
    op.create_index(op.f("ix_linked_tests_record"), "linked_tests", ["record"])
    op.create_index(op.f("ix_linked_tests_repo_path"), "linked_tests", ["repo", "path"])


def _of_a_record(table: str) -> list[sa.schema.SchemaItem]:
    name = op.f(f"fk_{table}_record")
    return [
        sa.Column("record", sa.String(), nullable=False),
        sa.Column("repo", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["record"], ["records.name"], name=name, ondelete="CASCADE"),
    ]
