import itertools
from contextlib import ExitStack

import pytest

from bot.settings import SandboxConfig
from tests.repos import make_repo, repository
from tests.sandbox.engines import real_engine
from tests.tools import need

IN_EACH_SANDBOX = {"test_bench", "test_dependencies", "test_isolation", "test_limits", "test_set_up_network"}


def pytest_generate_tests(metafunc):
    if "sandbox" in metafunc.fixturenames and metafunc.definition.path.stem in IN_EACH_SANDBOX:
        kinds = ["bubblewrap", pytest.param("container", marks=pytest.mark.long)]
        metafunc.parametrize("sandbox", kinds, indirect=True)


@pytest.fixture
def sandbox(request, monkeypatch):
    if getattr(request, "param", None) == "container":
        return real_engine(monkeypatch)
    need("bwrap", "bubblewrap")
    return SandboxConfig(backend="bubblewrap")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path, home, sandbox):
    """Makes a repository of these files, and returns it with its base."""
    numbers = itertools.count()

    def make(files, **options):
        path = make_repo(tmp_path / f"project{next(numbers)}", files)
        repo = repository(path, home, sandbox=sandbox, **options)
        return repo, repo.latest()

    return make


@pytest.fixture
def bench_of(project):
    with ExitStack() as stack:

        def open_bench(files=None, read_only=False, **options):
            repo, base = project(files or {"a.txt": "one\n"}, **options)
            return stack.enter_context(repo.checkout(base, base.commit, read_only=read_only))

        yield open_bench
