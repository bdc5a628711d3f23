"""What counts as a lost test, a change of configuration or a secret. No repository is needed for these."""

import difflib
import time

import pytest

from agents.code.diffs import FileDiff
from agents.code.weakening import adds_tests, changes_configuration, lost_tests, parse_tests
from agents.text.credentials import masked, secrets_in

PYTHON = """import pytest


class TestCart:
    def test_total(self):
        cart = make()
        assert cart.total == 3


def test_empty():
    with pytest.raises(ValueError):
        make([])
"""
GO = """package cart

func TestTotal(t *testing.T) {
	got, err := Total("}")
	if err != nil {
		return
	}
	if got != 3 { t.Errorf("got %d", got) }
}

func TestEmpty(t *testing.T) {
	require.Error(t, Empty())
}
"""
JS = """describe("cart", () => {
  it("adds (up", async () => {
    const total = sum(/['(]/, "})");
    expect(total).toBe(3);
  });
  test.each([[1], [2]])("takes %d", (n) => assert.equal(n, n));
});
"""
SOURCES = {"test_cart.py": PYTHON, "cart_test.go": GO, "cart.test.js": JS}


def changed(path, before, after):
    rows = difflib.unified_diff((before or "").splitlines(True), (after or "").splitlines(True), path, path)
    return FileDiff(path, before, after, "".join(rows))


def edited(path, old, new):
    assert old in SOURCES[path]
    return [changed(path, SOURCES[path], SOURCES[path].replace(old, new))]


TOTAL, BOTH = ["TestCart::test_total"], ["TestCart::test_total", "test_empty"]
ADDS, TAKES = ["cart::adds (up"], ["cart::takes %d"]


@pytest.mark.parametrize(
    ("path", "old", "new", "names", "how"),
    [
        ("test_cart.py", "def test_total", "def total", TOTAL, "deleted"),
        ("test_cart.py", "class TestCart", "class Cart", TOTAL, "deleted"),
        ("test_cart.py", "class TestCart", "class OldTestCart", TOTAL, "deleted"),
        ("test_cart.py", "    def test_total", "    @pytest.mark.skip\n    def test_total", TOTAL, "skipped"),
        ("test_cart.py", "class Test", "@pytest.mark.xfail(reason='x')\nclass Test", TOTAL, "skipped"),
        ("test_cart.py", "cart = make()", "pytest.skip('later')", TOTAL, "skipped"),
        ("test_cart.py", "import pytest", "import pytest\npytestmark = pytest.mark.skip()", BOTH, "skipped"),
        ("test_cart.py", "import pytest", "import pytest\n__test__ = False", BOTH, "skipped"),
        ("test_cart.py", "cart = make()", "return", TOTAL, "emptied"),
        ("test_cart.py", "([])\n", "([])\ndef test_empty():\n    'Later.'\n", ["test_empty"], "emptied"),
        ("test_cart.py", "assert cart.total == 3", "# assert cart.total == 3", TOTAL, "no assertions left"),
        ("test_cart.py", "assert cart.total == 3", "assert 1 == 1", TOTAL, "no assertions left"),
        ("test_cart.py", "assert cart.total == 3", "self.assertTrue(True)", TOTAL, "no assertions left"),
        ("test_cart.py", "def test_empty():", "def test_empty(:", [""], "changed, and could not be parsed"),
        ("cart_test.go", "func TestTotal", "func testTotal", ["TestTotal"], "deleted"),
        ("cart_test.go", "func TestEmpty", "/*\nfunc TestEmpty*/ func f", ["TestEmpty"], "deleted"),
        (
            "cart_test.go",
            "\tgot, err",
            "\tif testing.Short() {\nt.Skip()\n}\ngot, err",
            ["TestTotal"],
            "skipped",
        ),
        ("cart_test.go", "package", "//go:build never\n\npackage", ["TestTotal", "TestEmpty"], "skipped"),
        ("cart_test.go", "\trequire", "\treturn\n\trequire", ["TestEmpty"], "emptied"),
        ("cart_test.go", "\trequire", "\t// require", ["TestEmpty"], "emptied"),
        (
            "cart_test.go",
            't.Errorf("got %d", got)',
            "t.Log(err.Error())",
            ["TestTotal"],
            "no assertions left",
        ),
        ("cart.test.js", "  test.each", "  // test.each", TAKES, "deleted"),
        ("cart.test.js", "it(", "it.skip(", ADDS, "skipped"),
        ("cart.test.js", "it(", "xit(", ADDS, "skipped"),
        ("cart.test.js", "it(", "it.only(", TAKES, "skipped"),
        ("cart.test.js", "describe(", "describe.skip(", ADDS + TAKES, "skipped"),
        ("cart.test.js", "async () =>", "{ skip: true }, async () =>", ADDS, "skipped"),
        ("cart.test.js", "const total", "t.skip(); const total", ADDS, "skipped"),
        ("cart.test.js", "const total", "return;\nconst total", ADDS, "emptied"),
        ("cart.test.js", "assert.equal(n, n)", "{}", TAKES, "emptied"),
        ("cart.test.js", "expect(total).toBe(3)", "expect(true).toBe(true)", ADDS, "no assertions left"),
    ],
)
def test_a_test_that_can_no_longer_fail_is_lost(path, old, new, names, how):
    diff = edited(path, old, new)
    assert [(loss.name, loss.how) for loss in lost_tests(parse_tests(diff))] == [
        (name, how) for name in names
    ]
    assert not adds_tests(parse_tests(diff))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_cart.py", "== 3", "== 4, 'do not skip this'"),
        ("test_cart.py", "test_total", "test_the_total"),
        ("test_cart.py", "cart = make()", "skip = 2\n        cart = make(skip=skip).skip(skip)"),
        ("test_cart.py", "import pytest", "import pytest\n@pytest.fixture\ndef cart(): ..."),
        ("test_cart.py", "([])\n", "([])\n@pytest.mark.skipif(WINDOWS)\ndef test_new(): assert f()\n"),
        ("test_cart.py", "\n", "\r\n"),
        ("cart_test.go", 't.Errorf("got %d", got)', "report(t, got)"),
        ("cart_test.go", "TestEmpty", "TestNothing"),
        ("cart_test.go", "\tgot, err", "\treader.Skip(2)\n\tgot, err"),
        ("cart.test.js", '"cart"', "'basket'"),
        ("cart.test.js", "const total", "const page = { skip: 10 };\n    const total"),
    ],
)
def test_an_ordinary_edit_loses_no_test(path, old, new):
    assert lost_tests(parse_tests(edited(path, old, new))) == []


def test_a_moved_test_is_lost_only_if_no_runner_would_find_it():
    gone = changed("test_cart.py", PYTHON, None)
    assert lost_tests(parse_tests([gone, changed("tests/test_basket.py", None, PYTHON)])) == []
    assert len(lost_tests(parse_tests([gone, changed("tests/old_cart.py", None, PYTHON)]))) == 2


def test_a_deleted_test_file_is_lost_in_any_language_but_a_fixture_is_not():
    diff = [changed("spec/cart_spec.rb", "it 'adds'", None), changed("tests/cart.json", "{}", None)]
    assert list(map(str, lost_tests(parse_tests(diff)))) == ["spec/cart_spec.rb (deleted)"]


def test_a_plan_may_name_a_test_as_its_runner_does_but_not_by_a_part_of_its_name():
    (loss,) = lost_tests(parse_tests(edited("test_cart.py", "def test_total", "def total")))
    names = ["test_total", "TestCart.test_total", "test_cart.py::TestCart::test_total", "test_cart.py"]
    assert all(map(loss.is_called, names))
    assert not any(map(loss.is_called, ["test", "", "test_total_2", "other.py::TestCart::test_total"]))


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        (".github/workflows/ci.yml", "a", None, True),
        ("tests/conftest.py", None, "a", True),
        ("Makefile", "a", "b", True),
        (".golangci.yml", "a", "b", True),
        ("web/jest.config.mjs", "a", "b", True),
        ("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k x'", True),
        ("pyproject.toml", "[tool.ruff]\na = 1", "[project]\nname = 'x'\n[tool.ruff]\na = 1", False),
        ("pyproject.toml", "", "[broken", True),
        ("setup.cfg", "[metadata]\na = 1", "[metadata]\na = 2", False),
        ("setup.cfg", "", "[tool:pytest]\naddopts = -k x", True),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}', True),
        ("package.json", '{"version": "1"}', '{"version": "2"}', False),
        ("cart_test.go", GO, GO + "func TestMain(m *testing.M) {}\n", True),
        ("cart_test.go", GO, GO + "func TestMore(t *testing.T) {}\n", False),
        ("docs/ci.md", "a", "b", False),
    ],
)
def test_only_what_bears_on_the_checks_is_their_configuration(path, before, after, expected):
    assert changes_configuration(changed(path, before, after)) is expected


MADE_UP = "q7Zp2" * 8


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f'KEY = "ghp_{MADE_UP}"', "a GitHub token"),
        (f'token = "sk-ant-{MADE_UP}"', "an Anthropic key"),
        (
            f"-----BEGIN RSA PRIVATE KEY-----\n{MADE_UP}\n{MADE_UP}\n-----END RSA PRIVATE KEY-----",
            "a private key",
        ),
        (f"postgres://app:{MADE_UP}@db/app", "a password in a URL"),
        (f'apiKey := "{MADE_UP}"', "a password or token"),
        (f"DB_PASSWORD={MADE_UP}\r\n", "a password or token in a setting"),
    ],
)
def test_a_secret_is_known_by_its_kind_and_can_be_masked(text, kind):
    assert list(secrets_in(text).values()) == [kind]
    assert MADE_UP not in masked(text)


@pytest.mark.parametrize(
    "text",
    [
        'token = os.environ["SERVICE_TOKEN_V2"]',
        'password = "correct horse"',
        "token=settings.oauth2_access_token",
        "postgres://app:${PASSWORD}@db/app",
        'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return read_the_whole_key(lines, strict=True)',
    ],
)
def test_code_that_only_handles_secrets_holds_none(text):
    assert secrets_in(text) == {}


def test_a_long_minified_line_is_scanned_quickly():
    start = time.process_time()
    secrets_in("token=" * 30_000 + " " + "://a" * 30_000 + "eyJ" * 30_000)
    assert time.process_time() - start < 2
