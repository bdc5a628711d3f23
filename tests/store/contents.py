from sqlalchemy import select

from bot.store.database import backend_for
from bot.store.tables import Row


def contents(url):
    """Every row, as the models read it."""
    engine = backend_for(url).engine
    with engine.connect() as connection:
        tables = Row.metadata.tables.items()
        found = {name: sorted(map(repr, map(tuple, connection.execute(select(one))))) for name, one in tables}
    engine.dispose()
    return found
