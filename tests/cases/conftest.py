from tests.engine.conftest import upload  # noqa: F401
