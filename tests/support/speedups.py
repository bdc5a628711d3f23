"""Work that every test would otherwise repeat for its own database. None of it changes what a test sees."""

import gc

from sqlalchemy import Engine, event
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite


def share_compiled_statements():
    """Use one cache for all tests. SQLAlchemy keeps one by engine and dialect, and each test has new ones."""
    compiled = {}
    for dialect in (SQLiteDialect_pysqlite, PGDialect_psycopg):
        dialect.__eq__ = lambda one, other: type(one) is type(other)
        dialect.__hash__ = lambda one: hash(type(one))
    event.listen(Engine, "engine_connect", lambda opened: opened.execution_options(compiled_cache=compiled))


def collect_less():
    """Collect garbage less often. It would spend a tenth of the time walking the libraries' classes."""
    gc.freeze()
    gc.set_threshold(50_000)
