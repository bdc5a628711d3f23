"""What the checkers settle without a model. The samples are model-written."""

from difflib import unified_diff
from textwrap import indent

import pytest

from agents.code.diffs import FileDiff
from agents.code.listing import MOST_FILES, left_out, listing
from agents.code.weakening import parse_tests
from agents.records.findings import Finding, Review
from agents.repositories.change import ProposedChange
from agents.repositories.repeated_findings import finish_review, with_anchors
from agents.review.changes.doc_passages import candidates, is_doc
from agents.review.changes.weak_tests import ineffective_tests, weakened_tests
from tests.support.ship.partial_run import PartialRun


def changed(path, before, after):
    rows = unified_diff((before or "").splitlines(True), (after or "").splitlines(True), path, path)
    return FileDiff(path, before, after, "".join(rows))


def python(body, name="test_total", above="import cart"):
    return "test_cart.py", f"{above}\n\n\ndef {name}():\n{indent(body, '    ')}\n"


def go(body):
    return "cart_test.go", f"package cart\n\n\nfunc TestTotal(t *testing.T) {{\n{body}\n}}\n"


def node(body):
    return "cart.test.js", f'const cart = require("./cart");\n\n\ntest("total", () => {{\n{body}\n}});\n'


@pytest.mark.parametrize(
    ("file", "flaw"),
    [
        (python("pass"), "empty"),
        (python("cart.total()"), "no assertion"),
        (python("got = cart.total()\nassert got == got"), "always true"),
        (python("assert (cart.total() == 5, 'wrong')"), "always true"),
        (python("assert cart.total() == 5 or True"), "always true"),
        (python("assert len(cart.items()) >= 0"), "always true"),
        (python("try:\n    assert cart.total() == 5\nexcept Exception:\n    pass"), "swallowed"),
        (python("cart.total() == 5"), "unasserted"),
        (python("cart.save.assert_called_once"), "unasserted"),
        (go(""), "empty"),
        (go("Total()"), "no assertion"),
        (go("got := Total()\nassert.Equal(t, got, got)"), "always true"),
        (node(""), "empty"),
        (node("cart.total();"), "no assertion"),
        (node("cart.total();\nexpect(true).toBe(true);"), "always true"),
    ],
)
def test_a_new_test_that_cannot_fail_is_found_at_its_line(file, flaw):
    path, source = file
    (finding,) = ineffective_tests(parse_tests([changed(path, None, source)]))
    assert (finding.grounds[0].partition(":")[0], finding.line) == (flaw, 4)
    assert finding.blocks == (flaw != "no assertion")


@pytest.mark.parametrize(
    "file",
    [
        python("assert True\nassert cart.total() == 5"),
        python("assert cart.token() == cart.token()"),
        python("one = cart.Cart()\nassert one == one", "test_equality"),
        python("with pytest.raises(ValueError):\n    cart.total(-1)"),
        python("try:\n    cart.total(-1)\n    assert False\nexcept ValueError:\n    pass"),
        python("try:\n    cart.total(-1)\n    pytest.fail('no')\nexcept Exception:\n    pass"),
        python("cart.total()", "test_total_does_not_raise"),
        python("cart.total()  # must not raise"),
        python("comes_to(5)", above="from tests.carts import comes_to"),
        python("comes_to(5)", above="def comes_to(n):\n    assert cart.total() == n"),
        python("pytest.skip('later')"),
        python('""">>> cart.total()\n5"""'),
        ("test_cart.py", "def test_total(:\n"),
        go('if Total() != 5 {\nt.Fatal("wrong")\n}'),
        go("comesTo(t, 5)"),
        node("expect(cart.total()).toBe(5);\nexpect(1).toBe(1);"),
        node('screen.getByText("5");'),
        ("cart.test.js", 'test("total", comesToFive);\ntest.todo("tax");\n'),
    ],
)
def test_a_test_that_can_fail_or_says_why_not_raises_no_alarm(file):
    assert ineffective_tests(parse_tests([changed(file[0], None, file[1])])) == []


def test_what_was_hollow_before_is_not_the_changes_doing_and_a_loss_is_told_once():
    path, hollow = python("cart.total()")
    assert (
        ineffective_tests(parse_tests([changed(path, hollow, None), changed("test_moved.py", None, hollow)]))
        == []
    )
    gutted = [changed(path, python("assert cart.total() == 5")[1], hollow)]
    (finding,) = ineffective_tests(parse_tests(gutted)) + weakened_tests(parse_tests(gutted))
    assert (finding.text.split(".")[0], finding.blocks) == ("No assertions left: test_total", True)


DOC = """# Using it

Pass `--dry-run` to rehearse.

A request's timeout is 30 seconds.

```python
client = Client()

client.fetch(url)
```

We fetch lunch at noon.
"""


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ('add("--dry-run")\n', 'add("--rehearse-only")\n', "Pass `--dry-run`"),
        ("TIMEOUT = 30\n", "TIMEOUT = 60\n", "timeout is 30"),
        ("def fetch(a):\n    x = 1\n    return a\n", "def fetch(a):\n    x = 1\n", "client.fetch(url)"),
    ],
)
def test_only_passages_that_speak_of_the_change_are_candidates(before, after, shown):
    (document,) = candidates({"README.md": DOC, "other.md": "Hello."}, [changed("app.py", before, after)])
    heading, passage = [line for line in document.lines if line.strip("`")]
    assert heading == "# Using it" and shown in passage


def test_what_tells_the_past_is_not_held_to_the_present():
    paths = ["README.md", "docs/use.rst", "CHANGELOG.md", "docs/adr/0001-a.md", "vendor/x/README.md", "a.py"]
    assert list(filter(is_doc, paths)) == ["README.md", "docs/use.rst"]


def test_of_too_many_files_code_is_read_first_and_the_rest_are_counted():
    diff = [changed(f"data/{n:04}.json", None, "1\n") for n in range(999)] + [changed("z.py", None, "1\n")]
    files = listing(diff)
    assert (len(files), files[-1].path) == (MOST_FILES, "z.py")
    (warning,) = left_out("It", diff, files)
    assert warning.endswith(f" and {len(diff) - MOST_FILES - warning.count('.json')} more.")


SOURCE = (
    "def load():\n    text = read()\n    return None\n\n\n\n\ndef save():\n    write()\n    return None\n"
)


def finding(text, line=3, source=SOURCE, **fields):
    return with_anchors(Finding(**{"severity": "nit", "path": "a.py"} | fields, line=line, text=text), source)


@pytest.mark.parametrize(
    ("new", "returns"),
    [
        (finding("Quite other words.", 5, "import x\n\n" + SOURCE), False),
        (finding("Quite other words.", path="renamed.py"), False),
        (finding("Loaded text is discarded, never returned.", 2), False),
        (finding("The loaded text is discarded.", 3, SOURCE.replace("None", "0"), by="tests"), False),
        (finding("The file is left open.", 2), True),
        (finding("Callers cannot tell that it was saved.", 10), True),
        (finding("Every caller crashes on None.", severity="blocker"), True),
    ],
)
def test_a_rejected_finding_is_known_by_its_place_and_sense_and_hides_no_other(new, returns):
    ctx = PartialRun(None, None, overruled=[finding("The text that was loaded is discarded.")]).context
    verdict = Review(commit="c", summary="Read.", blockers=0, nits=0)
    review, *kept = finish_review(verdict, [new], ProposedChange("c", [], ""), ctx)
    assert (len(kept), review.overruled) == (returns, not returns)
