"""The pull requests of a project's people."""

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    pass
