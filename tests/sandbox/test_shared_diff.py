"""Agents that ask for the same diff share one, and it is not kept after them."""

import weakref
from concurrent.futures import ThreadPoolExecutor

from bot.integrations.git.mirror import Mirror, Remote
from tests.support.repos import commit, git, make_repo


def test_a_diff_is_shared_while_anyone_holds_it(tmp_path):
    path = make_repo(tmp_path / "project", {"a.txt": "one\n"})
    base = git(path, "rev-parse", "HEAD")
    second, third = commit(path, {"a.txt": "two\n"}), commit(path, {"a.txt": "three\n"})

    def diff(head):
        return Mirror(tmp_path / "mirror", Remote(str(path))).diff(base, head)

    with ThreadPoolExecutor() as agents:
        one, other = agents.map(diff, [second, second])
    assert one is other
    assert [file.after for file in (*one, *diff(third))] == ["two\n", "three\n"]

    kept = weakref.ref(one)
    del one, other
    assert kept() is None
