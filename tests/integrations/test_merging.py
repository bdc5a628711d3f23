"""Merging a base into a pushed branch, with real git."""

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from bot.guards import ledger_write
from tests.support import repos

BRANCH = "countersign/topic"
TEXT = "".join(f"line {number}\n" for number in range(20))
FILES = {"a.txt": TEXT, "logo.png": b"\0one", "package-lock.json": "old\n"}


class Pushed:
    """A branch of the bot's with these changes, in a repository that people go on committing to."""

    def __init__(self, tmp_path, changes):
        self.folder = repos.make_repo(tmp_path / "app", FILES)
        self.repository = repos.repository(self.folder, tmp_path / "home")
        self.base = self.repository.latest()
        repos.git(self.folder, "switch", "--quiet", "--create", "draft")
        drafted = repos.commit(self.folder, changes)
        repos.git(self.folder, "switch", "--quiet", "trunk")
        self.changes = [Change(message="Work", patch=self.repository.patch(self.base.commit, drafted), at=1)]
        self.head = self.push()

    def push(self):
        head = self.repository.build(self.base, self.changes)
        with ledger_write():
            self.repository.mirror.push(head, BRANCH, self.base)
        return head

    def merge(self, theirs):
        repos.commit(self.folder, theirs)
        result = self.repository.merge(self.base, self.head, BRANCH)
        self.changes.append(Change(message="Merge", patch=result.patch, at=2, merges=result.base))
        return result, self.repository.build(self.base, self.changes)


def test_a_merge_has_both_parents_and_is_rebuilt_elsewhere_with_the_same_hash(tmp_path):
    pushed = Pushed(tmp_path, {"a.txt": f"ours\n{TEXT}", "logo.png": b"\0two", "latin.txt": b"caf\xe9\r\n"})
    result, head = pushed.merge({"a.txt": f"{TEXT}theirs\n"})
    assert (result.conflicts, pushed.push()) == ((), head)
    assert (
        repos.git(pushed.folder, "log", "-1", "--format=%P", BRANCH) == f"{pushed.head} {result.base.commit}"
    )
    by_git = repos.git(pushed.folder, "merge-tree", "--write-tree", pushed.head, "trunk")
    assert repos.git(pushed.folder, "rev-parse", f"{BRANCH}^{{tree}}") == by_git
    assert repos.repository(pushed.folder, tmp_path / "other").build(pushed.base, pushed.changes) == head


def test_the_commits_that_a_merge_brought_in_are_not_someone_elses_push(tmp_path):
    pushed = Pushed(tmp_path, {"b.txt": "ours\n"})
    pushed.merge({"c.txt": "theirs\n"})
    pushed.push()
    pushed.changes.append(Change(message="More", patch="", at=3))
    assert pushed.push() == repos.git(pushed.folder, "rev-parse", BRANCH)


@pytest.mark.parametrize(
    ("ours", "theirs", "paths", "cause"),
    [
        ({"a.txt": f"ours\n{TEXT}"}, {"a.txt": f"theirs\n{TEXT}"}, ["a.txt"], "(content)"),
        ({"b.txt": "ours\n"}, {"b.txt": "theirs\n"}, ["b.txt"], "(add/add)"),
        (
            {"a.txt": f"ours\n{TEXT}"},
            {"a.txt": None},
            ["a.txt"],
            "deleted in trunk and modified in this branch",
        ),
        ({"a.txt": None}, {"a.txt": f"theirs\n{TEXT}"}, ["a.txt"], "deleted in this branch"),
        ({"logo.png": b"\0ours"}, {"logo.png": b"\0theirs"}, ["logo.png"], "binary"),
        (
            {"a.txt": None, "b.txt": TEXT},
            {"a.txt": None, "c.txt": TEXT},
            ["b.txt", "c.txt"],
            "(rename/rename)",
        ),
        ({"a.txt": f"ours\n{TEXT}"}, {"a.txt": None, "é b.txt": f"theirs\n{TEXT}"}, ["é b.txt"], "(content)"),
        ({"b": "ours\n"}, {"b/c.txt": "theirs\n"}, ["b~"], "(file/directory)"),
    ],
)
def test_every_kind_of_conflict_leaves_markers_in_its_file(tmp_path, ours, theirs, paths, cause):
    pushed = Pushed(tmp_path, ours)
    result, head = pushed.merge(theirs)
    assert [conflict.path.removesuffix(pushed.head) for conflict in result.conflicts] == paths
    for conflict in result.conflicts:
        assert cause in conflict.cause
        assert pushed.repository.read(head, conflict.path).startswith(f"<<<<<<< {pushed.head}")


def test_a_conflicting_lock_is_the_bases(tmp_path):
    pushed = Pushed(tmp_path, {"package-lock.json": "ours\n"})
    result, head = pushed.merge({"package-lock.json": "theirs\n"})
    assert [(conflict.path, conflict.lock) for conflict in result.conflicts] == [("package-lock.json", True)]
    assert pushed.repository.read(head, "package-lock.json") == "theirs\n"


def test_a_base_whose_history_was_rewritten_is_not_merged(tmp_path):
    pushed = Pushed(tmp_path, {"b.txt": "ours\n"})
    repos.git(pushed.folder, "commit", "--quiet", "--amend", "--message", "Begin again")
    with pytest.raises(Failure, match="history of trunk has been rewritten"):
        pushed.merge({})


def test_a_deleted_branch_is_not_brought_back(tmp_path):
    pushed = Pushed(tmp_path, {"b.txt": "ours\n"})
    repos.git(pushed.folder, "branch", "-D", BRANCH)
    with pytest.raises(Failure, match="has been deleted"):
        pushed.merge({})
