"""Run by Alembic, on the connection that `bot.store.schema` hands it and within its transaction."""

from alembic import context

from bot.store.tables import Row


def ours(name: str | None, kind: str, _: object) -> bool:
    """On SQLite DBOS's tables are beside ours, and Alembic would propose to drop them."""
    return kind != "table" or name in Row.metadata.tables


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    include_name=ours,
    compare_server_default=True,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
