import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from agents.interfaces.repository import BadPath

ODD = ["-rf", "a b.txt", "naïve/日本.md", "new\nline", 'q"uo\\te', ":(glob)*", "*", "$(touch x)", "tab\t"]


def change(checkout, paths=None):
    """By way of JSON, as the database keeps it."""
    return Change.model_validate_json(
        Change(message="m", patch=checkout.patch(paths), at=1).model_dump_json()
    )


def test_odd_names_crlf_binary_and_modes_reach_the_commit_and_another_checkout(project):
    attributes = "* text=auto eol=lf\n*.md -diff\n"
    repo, base = project({".gitattributes": attributes, "gone": "x", "run.sh": "a\n", "was-file": "x"})
    with repo.checkout(base, base.commit) as checkout:
        for name in ODD:
            checkout.write(name, f"{name} é\r\nno newline ")
        checkout.delete("gone")
        checkout.delete("was-file")
        checkout.write("was-file/now", "")
        checkout.run(
            r"chmod +x run.sh; printf '\0\377' >blob; printf 'caf\351\n' >$'caf\351'; ln -s run.sh link"
        )
        checkout.write("run.sh", "b\n")
        changed, made = checkout.changed(), change(checkout)
    others = {"gone", "was-file", "was-file/now", "run.sh", "blob", "link", r"caf\xe9"}
    assert set(changed) == {*ODD, *others}
    head = repo.build(base, [made])
    diffs = {diff.path: diff for diff in repo.diff(base.commit, head)}
    assert set(diffs) == set(changed)
    for name in ODD:
        assert repo.read(head, name) == diffs[name].after == f"{name} é\r\nno newline "
        assert diffs[name].unified.count("\n@@ ") == 1
    assert (diffs["blob"].before, diffs["blob"].after, diffs["blob"].special) == (None, "", "binary")
    assert (diffs["link"].after, diffs["link"].special) == ("run.sh", "symlink")
    assert (diffs["gone"].before, diffs["gone"].after) == ("x", None)
    assert "new mode 100755" in diffs["run.sh"].unified
    assert [repo.read(head, path) for path in ("blob", "link", "gone", "was-file")] == [None] * 4
    with repo.checkout(base, base.commit) as again:
        again.apply(made.patch)
        assert again.patch() == made.patch
    with repo.checkout(base, head) as built:
        assert built.changed() == []
        assert built.run(r"cat blob $'caf\351' | od -An -tx1").output.split() == [
            *["00", "ff", "63", "61", "66", "e9", "0a"]
        ]


def test_a_patch_holds_only_the_files_named(project):
    repo, base = project({"a.txt": "one\n"})
    with repo.checkout(base, base.commit) as checkout:
        assert checkout.patch() == ""
        for name in ("a.txt", "*", "b.txt"):
            checkout.write(name, "two\n")
        assert checkout.patch([]) == checkout.patch(["absent"]) == ""
        head = repo.build(base, [change(checkout, ["./a.txt", "*"])])
    assert [diff.path for diff in repo.diff(base.commit, head)] == ["*", "a.txt"]


def test_junk_and_ignored_files_are_no_change_unless_tracked(open_checkout):
    checkout = open_checkout({".gitignore": "*.log\n", "kept.log": "a"})
    for name in ("x/__pycache__/a.pyc", ".pytest_cache/v", "web/node_modules/a/b.js", "new.log", "kept.log"):
        checkout.write(name, "b")
    assert checkout.changed() == ["kept.log"]


def test_git_works_inside_and_can_not_be_made_to_hide_a_change(open_checkout):
    checkout = open_checkout()
    checkout.write("a.txt", "two\n")
    assert (
        checkout.run("git log --format=%s; git grep two; git status -s").output
        == "Begin\na.txt:two\n M a.txt\n"
    )
    checkout.run("mkdir -p ~/.config/git; echo b.txt >~/.config/git/ignore; touch b.txt")
    checkout.run("rm .git; git init -q; git add -A; git -c user.name=n -c user.email=e commit -m m")
    assert checkout.changed() == ["a.txt", "b.txt"]


@pytest.mark.parametrize(
    "path", ["", ".", "/etc/passwd", "../x", "a/../../x", ".git", "x/.GIT/config", "a\0"]
)
def test_a_path_outside_the_files_is_refused(open_checkout, path):
    checkout = open_checkout()
    for attempt in (checkout.read, checkout.delete, lambda path: checkout.write(path, "x")):
        with pytest.raises(BadPath):
            attempt(path)


def test_what_is_not_a_text_file_is_refused_with_the_cause(open_checkout):
    checkout = open_checkout({"blob": b"\0", "latin": b"\xe9", "dir/a": "", "big": "x" * 2_000_001})
    checkout.run("mkfifo pipe")
    causes = {"blob": "binary", "latin": "UTF-8", "dir": "regular", "pipe": "regular", "big": "over"}
    for path, cause in {**causes, "absent": "no such file"}.items():
        with pytest.raises(BadPath, match=cause):
            checkout.read(path)
    for path in ("dir", "pipe", "blob/under", "x" * 300):
        with pytest.raises(BadPath):
            checkout.write(path, "x")
    for path in ("dir", "absent"):
        with pytest.raises(BadPath):
            checkout.delete(path)


def test_a_patch_that_does_not_fit_is_a_failure(open_checkout):
    checkout = open_checkout()
    checkout.write("a.txt", "two\n")
    with pytest.raises(Failure, match="does not apply"):
        checkout.apply(checkout.patch())


def test_a_read_only_checkout_installs_nothing_and_can_not_be_changed(open_checkout):
    checkout = open_checkout(read_only=True, setup=["false"])
    with pytest.raises(BadPath, match="Read-only"):
        checkout.write("a.txt", "two\n")
    assert checkout.run("rm a.txt").code
    assert (checkout.read("a.txt"), checkout.changed()) == ("one\n", [])


def test_checkouts_at_once_share_one_set_up_and_nothing_else(project):
    repo, base = project({"a.txt": ""}, setup=["date +%N >stamp"])
    together = Barrier(3, timeout=30)

    def work(name):
        with repo.checkout(base, base.commit) as checkout:
            checkout.run(f"touch {name} /tmp/note-{name}")
            together.wait()
            return checkout.changed(), checkout.run("ls /tmp | grep note-").output, checkout.read("stamp")

    with ThreadPoolExecutor(3) as pool:
        changed, notes, stamps = zip(*pool.map(work, "xyz"), strict=True)
    assert changed == (["x"], ["y"], ["z"])
    assert notes == ("note-x\n", "note-y\n", "note-z\n")
    assert len(set(stamps)) == 1


def test_a_sandbox_that_can_not_start_is_a_failure_and_no_verdict(open_checkout, home):
    checkout = open_checkout()
    assert checkout.run("echo 'bwrap: only pretending' >&2; false").code == 1
    shutil.rmtree(home / "repositories")
    with pytest.raises(Failure, match="could not start"):
        checkout.run("true")


def test_a_cache_lasts_as_long_as_its_checkout(project):
    repo, base = project({"a.txt": ""})
    for _ in range(2):
        with repo.checkout(base, base.commit) as checkout:
            assert checkout.run("mkdir /cache/tool").code == 0
            assert checkout.run("ls /cache").output == "tool\n"
