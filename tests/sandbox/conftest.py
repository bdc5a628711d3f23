from contextlib import ExitStack

import pytest

IN_EACH_SANDBOX = {
    "test_checkout",
    "test_dependencies",
    "test_dependency_copies",
    "test_isolation",
    "test_limits",
    "test_set_up_network",
}


def pytest_generate_tests(metafunc):
    if "sandbox" in metafunc.fixturenames and metafunc.definition.path.stem in IN_EACH_SANDBOX:
        kinds = ["bubblewrap", pytest.param("container", marks=pytest.mark.long)]
        metafunc.parametrize("sandbox", kinds, indirect=True)


@pytest.fixture
def open_checkout(project):
    with ExitStack() as stack:

        def open_checkout(files=None, read_only=False, **options):
            repo, base = project(files or {"a.txt": "one\n"}, **options)
            return stack.enter_context(repo.checkout(base, base.commit, read_only=read_only))

        yield open_checkout
