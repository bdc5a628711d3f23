import itertools
from contextlib import ExitStack

import pytest

from tests.repos import make_repo, repository


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path, home):
    """Makes a repository of these files, and returns it with its base."""
    numbers = itertools.count()

    def make(files, **options):
        repo = repository(make_repo(tmp_path / f"project{next(numbers)}", files), home, **options)
        return repo, repo.latest()

    return make


@pytest.fixture
def bench_of(project):
    with ExitStack() as stack:

        def open_bench(files=None, read_only=False, **options):
            repo, base = project(files or {"a.txt": "one\n"}, **options)
            return stack.enter_context(repo.bench(base, base.commit, read_only=read_only))

        yield open_bench
