"""Each meeting's own answers to who is who, the channels' glossaries, and who set an owner or a date."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("records", sa.Column("assigned_by", sa.String(), nullable=True))
    answers = op.get_bind().execute(sa.text("SELECT * FROM owners")).mappings().all()
    op.drop_table("owners")
    owners = op.create_table(
        "owners",
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("user", sa.String(), nullable=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_owners_run_id")),
        sa.PrimaryKeyConstraint("channel", "name", "run_id", name=op.f("pk_owners")),
    )
    op.create_index(op.f("ix_owners_run_id"), "owners", ["run_id"])
    op.bulk_insert(owners, [{**answer, "at": 0} for answer in answers])
    op.create_table(
        "glossary",
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("heard", sa.String(), nullable=False),
        sa.Column("meant", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_glossary_run_id")),
        sa.PrimaryKeyConstraint("channel", "heard", name=op.f("pk_glossary")),
    )
    op.create_index(op.f("ix_glossary_run_id"), "glossary", ["run_id"])
