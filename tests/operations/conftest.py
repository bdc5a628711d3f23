from tests.features.digests.conftest import team  # noqa: F401
