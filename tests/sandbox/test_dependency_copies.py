"""Commands may write to their dependencies, and no other checkout sees it."""

import pytest

SETUP = [
    "mkdir -p node_modules/.store/p@1/lib node_modules/q /deps/site ~/.m2/repository && echo built >made.txt",
    "echo one >node_modules/.store/p@1/lib/index.js && ln -s .store/p@1 node_modules/p",
    "echo two >node_modules/q/index.js && echo three >/deps/site/m.py && echo four >~/.m2/repository/a.jar",
    "echo login >~/.m2/settings.xml",
]
EVERYTHING = (
    "set -- node_modules made.txt /deps ~/.m2; find $@ -printf '%p %y %m %l\\n' | sort; "
    "find $@ -type f | sort | xargs cat"
)


@pytest.fixture
def checkout_of(project):
    repo, base = project({"a.txt": ""}, setup=SETUP)
    return lambda: repo.checkout(base, base.commit)


@pytest.mark.parametrize(
    "change",
    [
        "mkdir node_modules/p/.vite /deps/site/__pycache__ && touch node_modules/p/.vite/a",
        # The same size and time.
        "cp -p /deps/site/m.py ~/old && echo THREE >/deps/site/m.py && touch -r ~/old /deps/site/m.py",
        "cd node_modules && mv q r && mv .store/p@1/lib q && mv r .store/p@1/lib",
        "rm -r node_modules made.txt /deps/site && ln -s /deps node_modules && ln -s /tmp /deps/site",
        "echo >>made.txt && touch ~/.m2/repository/b && chmod 0 node_modules/q /deps/site/m.py",
    ],
)
def test_a_change_to_the_dependencies_reaches_no_other_checkout(checkout_of, change):
    with checkout_of() as first, checkout_of() as beside:
        before = first.run(EVERYTHING).output
        assert before.endswith("three\nfour\nbuilt\none\ntwo\n")
        assert first.run(change).code == 0
        assert first.run(EVERYTHING).output != before
        assert beside.run(EVERYTHING).output == before
    with checkout_of() as one, checkout_of() as other:
        assert [one.run(EVERYTHING).output, other.run(EVERYTHING).output] == [before, before]


def test_the_next_checkout_copies_nothing_and_packages_are_really_in_the_tree(checkout_of):
    line = "realpath node_modules/p; stat -c '%i %z' node_modules/q/index.js /deps/site/m.py"
    with checkout_of() as checkout:
        first = checkout.run(f"{line}; touch node_modules/q/cache made.txt").output
    with checkout_of() as checkout:
        assert checkout.run(line).output == first
    assert first.startswith("/bench/node_modules/.store/p@1\n")
