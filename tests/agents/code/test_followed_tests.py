"""What becomes of a test in a change. The sources are model-written."""

import pytest

from agents.code.diffs import FileDiff
from agents.code.followed_tests import ALTERED, EDITED, FEWER, REWRITTEN, NamedTest, follow_tests
from agents.code.weakening import parse_tests

PYTHON = """
@pytest.mark.parametrize("start", [0, 1])
def test_retries(start):
    sent = send(start, "x")
    assert sent.tries == 3
    with pytest.raises(GaveUp):
        send(start, "y")
"""
GO = """
func TestRetries(t *testing.T) {
\tsent := Send("x")
\tif sent.Tries != 3 {
\t\tt.Errorf("got %d", sent.Tries)
\t}
\trequire.True(t, sent.Late)
}
"""
JS = """
it("retries", () => {
  const sent = send("x");
  expect(sent.tries)
    .toBe(3);
  expect(sent.kind).toEqual("late");
});
"""
RUST = """
#[test]
fn retries() {
    let sent = send("x");
    assert_eq!(sent.tries, 3);
    assert!(sent.late);
}
"""
SOURCES = {"test_send.py": PYTHON, "send_test.go": GO, "send.test.js": JS, "src/send.rs": RUST}
JAVA = "class SendTest { @Test void retries() { assertEquals(3, send().tries); } }"


def follow(before, after):
    diff = [FileDiff(path, before.get(path), after.get(path), "") for path in sorted({*before, *after})]
    return follow_tests(parse_tests(diff))


@pytest.mark.parametrize(
    ("path", "old", "new", "harm"),
    [
        ("test_send.py", PYTHON, "", "deleted"),
        ("test_send.py", "def test", "@pytest.mark.skip\ndef test", "skipped"),
        ("test_send.py", "    assert sent", "    # assert sent", FEWER),
        ("test_send.py", "== 3", "== 3 or True", FEWER),
        ("test_send.py", "[0, 1]", "[0]", FEWER),
        ("test_send.py", "[0, 1]", "[]", "skipped"),
        ("test_send.py", "[0, 1]", "[0, 1, [], 2]", None),
        ("test_send.py", "== 3", ">= 1", ALTERED),
        ("test_send.py", "    assert sent", "    if False:\n        assert sent", ALTERED),
        ("test_send.py", "assert sent.tries == 3", "try: assert sent.tries == 3\n    except: pass", ALTERED),
        ("test_send.py", "assert sent.tries == 3", "try: assert sent.tries == 3\n    finally: end()", None),
        ("test_send.py", "def test", "def (", "can't be parsed"),
        ("test_send.py", "sent", "result", None),
        ("test_send.py", "    with", "    assert sent.late\n    with", None),
        ("test_send.py", '"x"', '"z"', None),
        ("send_test.go", "\trequire", "\t// require", FEWER),
        ("send_test.go", "!= 3", "> 9", ALTERED),
        ("send_test.go", "got %d", "tries: %d", None),
        ("send.test.js", "it(", "it.skip(", "skipped"),
        ("send.test.js", "  expect(sent.kind)", "  // expect(sent.kind)", FEWER),
        ("send.test.js", "toBe(3)", "toBeGreaterThan(3)", ALTERED),
        ("send.test.js", '"late");', "'late') // Why.", None),
        ("src/send.rs", "    assert!(sent.late);\n", "", FEWER),
        ("src/send.rs", "assert_eq!", "assert_ne!", ALTERED),
        ("src/send.rs", "sent", "result", None),
    ],
)
def test_an_edit_harms_a_test_only_if_it_may_check_less(path, old, new, harm):
    assert old in SOURCES[path]
    (fate,) = follow({path: SOURCES[path]}, {path: SOURCES[path].replace(old, new)}).fates.values()
    assert fate.harm == harm


@pytest.mark.parametrize(
    ("source", "edited"),
    [
        (PYTHON.replace("test_retries", "test_tries"), False),
        (PYTHON.replace("test_retries", "test_tries").replace("send(", "post("), True),
        (PYTHON.replace("test_retries", "test_tries") + "    assert sent.late\n", True),
    ],
)
def test_a_test_is_followed_to_another_file_and_name(source, edited):
    followed = follow({"test_send.py": PYTHON}, {"tests/test_post.py": source})
    (fate,), now = followed.fates.values(), NamedTest("tests/test_post.py", "test_tries")
    assert (fate.now, fate.harm, followed.written) == (now, None, [now] * edited)


@pytest.mark.parametrize(
    "after", [{"test_send.py": "def test_other():\n    assert other() == 4\n"}, {"tests/old_send.py": PYTHON}]
)
def test_neither_another_test_nor_a_file_that_is_never_run_takes_its_place(after):
    (fate,) = follow({"test_send.py": PYTHON}, after).fates.values()
    assert (fate.now, fate.harm) == (None, "deleted")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("assert limit(user) == quota", "assert colour(page) == blue"),
        ("assert double(2) == 4", "assert square(2) == 4"),
        ("got = get('/export')\n    assert got.ok", "got = get('/health')\n    assert got.ok"),
    ],
)
def test_a_new_test_that_only_resembles_a_deleted_one_does_not_hide_its_loss(old, new):
    before, after = {"test_a.py": f"def test_a():\n    {old}\n"}, {"test_b.py": f"def test_b():\n    {new}\n"}
    assert [fate.harm for fate in follow(before, after).fates.values()] == [REWRITTEN]


@pytest.mark.parametrize(
    ("new", "harm"), [("", EDITED), (f"@Disabled\n{JAVA}", EDITED), (f"{JAVA}\nclass More {{}}", None)]
)
def test_in_another_language_a_lost_line_or_a_skip_is_reported(new, harm):
    before, after = ({"SendTest.java": f"package a;\n{text}"} for text in (JAVA, new))
    assert [fate.harm for fate in follow(before, after).fates.values()] == [harm]


def test_in_another_language_the_whole_file_is_followed():
    old, new = NamedTest("a/SendTest.java", ""), NamedTest("b/SendTest.java", "")
    moved = follow({old.path: JAVA}, {new.path: JAVA})
    assert follow({}, {old.path: JAVA}).written == [old]
    assert (moved.fates[old].now, moved.fates[old].harm, moved.written) == (new, None, [])
    assert follow({old.path: JAVA}, {}).fates[old].harm == "deleted"
