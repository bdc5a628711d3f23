"""Finds the tests in Python, Go, Rust and JavaScript source, and whether each still checks anything."""

import ast
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

_TEST_FILE = re.compile(
    r"(?:^|/)(?:test_[^/]*\.py|tests?\.py|[^/]*[._-](?:test|spec)\.\w+|test(?:-[^/]*)?\.[cm]?[jt]s"
    r"|[^/]*Tests?\.(?:java|kt|cs|php|swift)|(?:test|__tests__)/.*\.[cm]?[jt]sx?|tests/.*\.rs)$"
)
_TEST_SIDE = re.compile(r"(?:^|/)(?:(?:tests?|__tests__|__snapshots__|spec|testdata)/|conftest\.py$)")
_JAVASCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


@dataclass(frozen=True, eq=False)
class Case:
    path: str
    name: str
    """The test's name, with the classes or suites that hold it: "TestCart::test_total"."""
    read_body: Callable[[], str]
    read_checks: Callable[[], list[str]]
    skips: frozenset[str]
    """Whatever may keep it from running, or its failure from counting."""
    acts: bool
    asserts: bool
    line: int
    can_fail: bool = False
    """Whether it plainly has an assertion that can fail. If not, it takes a closer look to tell."""

    @cached_property
    def body(self) -> str:
        """Its code, without regard to layout."""
        return self.read_body()

    @cached_property
    def checks(self) -> list[str]:
        """The code of each of its assertions, and of each set of parameters that it is run with."""
        return self.read_checks()

    def same_as(self, other: "Case | None") -> bool:
        """Return whether this is the other test unchanged, wherever in the file it is."""
        return other is not None and all(
            getattr(self, part) == getattr(other, part)
            for part in ("path", "name", "skips", "acts", "asserts", "body")
        )

    @property
    def short_name(self) -> str:
        return self.name.rpartition("::")[2]


def is_test_file(path: str) -> bool:
    """Return whether a runner would pick it up by its name."""
    return bool(_TEST_FILE.search(path))


def belongs_to_tests(path: str) -> bool:
    """Return whether a file is a test, or a test's fixture or data."""
    return is_test_file(path) or bool(_TEST_SIDE.search(path))


def keeps_tests_inline(path: str) -> bool:
    """Return whether a file is code that may hold its own tests, as Rust's does."""
    return path.endswith(".rs") and not belongs_to_tests(path)


def with_tests_of(new: str, old: str) -> str:
    """Return a Rust file's old code, with its new tests in place of the old ones."""
    return _rust_code_and_tests(old)[0] + _rust_code_and_tests(new)[1]


def cases(path: str, source: str) -> dict[str, Case] | None:
    """Return a file's tests by name. None if the file is in another language, or cannot be parsed."""
    if path.endswith(".py"):
        try:
            found = list(_PythonFile(path, source).cases())
        except (SyntaxError, ValueError, RecursionError):
            return None
    elif path.endswith(".go"):
        found = list(_go(path, source))
    elif path.endswith(".rs"):
        found = list(_rust(path, source))
    elif _JAVASCRIPT.search(path):
        found = list(_javascript(path, source))
    else:
        return None
    return {case.name: case for case in found}


_PYTHON_SKIP = re.compile(
    r"(?:\b(?:pytest|mark|unittest)\.|^ *)(?:skip(?:[iI]f|Unless)?|xfail|expectedFailure|importorskip)"
    r"(?:[(\],)]|$)|\b(?:[sS]kipTest|__test__)\b",
    re.MULTILINE,
)
_PYTHON_SKIP_WORDS = ("skip", "Skip", "xfail", "expectedFailure", "__test__", "parametrize")
"""Whatever skips a test has one of these in it."""
_QUOTED = re.compile(r"""(['"]).*?\1""")
_PYTHON_CHECK = re.compile(r"assert|raises|warns|\bfail|expect|check|verify", re.IGNORECASE)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class _PythonFile:
    """A file of Python tests.

    Turning syntax back into text costs several times as much as parsing, so it is done only where needed.
    The tree is not kept, as those of a large pull request would fill the memory.
    """

    def __init__(self, path: str, source: str) -> None:
        self._path, self._source = path, source.removeprefix("\ufeff")
        as_python_reads_it = unicodedata.normalize("NFKC", source)
        self._may_skip = any(word in as_python_reads_it for word in _PYTHON_SKIP_WORDS)

    def cases(self) -> Iterator[Case]:
        return self._cases_in(ast.parse(self._source).body, "", frozenset())

    def _cases_in(self, body: list[ast.stmt], owner: str, inherited: frozenset[str]) -> Iterator[Case]:
        around = self._skips(inherited, (n for n in body if not isinstance(n, _Function | ast.ClassDef)))
        for node in body:
            if isinstance(node, ast.ClassDef) and (node.name.startswith("Test") or node.bases):
                skips = self._skips(around, node.decorator_list)
                yield from self._cases_in(node.body, f"{owner}{node.name}::", skips)
            elif isinstance(node, _Function) and node.name.startswith("test"):
                live = _live_statements(node)
                yield Case(
                    self._path,
                    owner + node.name,
                    read_body=partial(self._body_at, node.lineno),
                    read_checks=partial(self._checks_at, node.lineno),
                    skips=self._skips(around, [*node.decorator_list, *node.body]),
                    acts=bool(live),
                    asserts=any(map(_has_check, live)),
                    line=node.lineno,
                    can_fail=any(map(_can_fail, live)),
                )

    def _skips(self, inherited: frozenset[str], nodes: Iterable[ast.AST]) -> frozenset[str]:
        if not self._may_skip:
            return inherited
        codes = {
            node: ast.unparse(node) for node in nodes if not isinstance(node, ast.Import | ast.ImportFrom)
        }
        return inherited | {code for node, code in codes.items() if _may_not_run(node, code)}

    def _body_at(self, line: int) -> str:
        return self._bodies[line]

    def _checks_at(self, line: int) -> list[str]:
        try:
            return list(_checks_in(ast.parse(self._bodies[line])))
        except (SyntaxError, RecursionError):
            return [self._bodies[line]]

    @cached_property
    def _bodies(self) -> dict[int, str]:
        functions = _functions(ast.parse(self._source).body)
        return {node.lineno: self._body_of(node) for node in functions if node.name.startswith("test")}

    def _body_of(self, test: _Function) -> str:
        try:
            return "\n".join(map(ast.unparse, (*test.decorator_list, *_live_statements(test))))
        except RecursionError:
            return ast.get_source_segment(self._source, test) or ""


def _may_not_run(node: ast.AST, code: str) -> bool:
    no_parameters = "parametrize" in code and any(_parameters(one) == [] for one in ast.walk(node))
    return no_parameters or bool(_PYTHON_SKIP.search(_QUOTED.sub("", code)))


def _parameters(node: ast.AST) -> list[ast.expr] | None:
    """Return the sets of parameters, if this is a call of `parametrize` that spells them out."""
    match node:
        case ast.Call(ast.Attribute(attr="parametrize"), [_, ast.List(rows) | ast.Tuple(rows), *_]):
            return rows
    return None


def _functions(body: list[ast.stmt]) -> Iterator[_Function]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node.body)
        elif isinstance(node, _Function):
            yield node


def _live_statements(test: _Function) -> list[ast.stmt]:
    """Return the statements that run and do something."""
    live = []
    for statement in test.body:
        if not _is_idle(statement):
            live.append(statement)
        if isinstance(statement, ast.Return):
            break
    return live


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.Return):
        return statement.value is None or isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)


def _has_check(statement: ast.stmt) -> bool:
    return _is_check(statement) or any(map(_is_check, ast.walk(statement)))


def _is_check(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return not _is_constant(node.test)
    if isinstance(node, ast.Call) and _PYTHON_CHECK.search(name := ast.unparse(node.func)):
        return not (name.startswith("self.assert") and all(map(_is_constant, node.args)))
    return isinstance(node, ast.Raise)


def _checks_in(node: ast.AST) -> Iterator[str]:
    """Yield the code of each check, after that of any `if` or `try` which may keep it from failing."""
    match node:
        case ast.Call() if rows := _parameters(node):
            yield from map(ast.unparse, rows)
        case ast.Assert(test):
            if _is_check(node) and not always_true(node, of_equality=False):
                yield ast.unparse(test)
        case ast.Expr(check) | ast.withitem(check) if _is_check(check):
            yield ast.unparse(check)
        case ast.Raise():
            yield ast.unparse(node)
        case _:
            under = f"if {ast.unparse(node.test)}: " if isinstance(node, ast.If) else ""
            under = "try: " if isinstance(node, ast.Try) and node.handlers else under
            for child in ast.iter_child_nodes(node):
                yield from (under + check for check in _checks_in(child))


def _is_constant(node: ast.AST) -> bool:
    return not isinstance(node, ast.Name) and all(map(_is_constant, ast.iter_child_nodes(node)))


def _can_fail(statement: ast.stmt) -> bool:
    """Return whether a statement is itself an assertion, and one that is not always true."""
    match statement:
        case ast.Assert():
            return not always_true(statement, of_equality=False)
        case ast.Expr(ast.Call(ast.Attribute(attr=name)) as call) if name.startswith("assert"):
            return not always_true(call, of_equality=False)
    return False


def always_true(check: ast.AST, of_equality: bool) -> bool:
    match check:
        case ast.Assert(test) | ast.Call(ast.Attribute(attr="assertTrue"), [test, *_]):
            return _holds(test, of_equality)
        case ast.Call(ast.Attribute(attr="assertEqual" | "assertIs"), [left, right, *_]):
            return _same(left, right, of_equality)
    return False


def _holds(test: ast.expr, of_equality: bool) -> bool:
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple([_, _, *_]):
            return True  # assert (condition, "message")
        case ast.BoolOp(ast.Or(), values):
            return any(_holds(value, of_equality) for value in values)
        case ast.Compare(ast.Call(ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
            return True
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return _same(left, right, of_equality)
    return False


def _same(left: ast.expr, right: ast.expr, of_equality: bool) -> bool:
    """Return whether two expressions are surely equal.

    A call or a property may give another value each time, and a test of `__eq__` compares on purpose.
    """
    plain = isinstance(left, ast.Constant) or (isinstance(left, ast.Name) and not of_equality)
    return plain and ast.dump(left) == ast.dump(right)


_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
    r"|(?:(?<=[(,=:])|(?<=[(,=:] ))/(?:\\.|[^/\\\n])+/",
    re.DOTALL,
)
_GO_TEST = re.compile(r"^func (?:\(.*?\) )?((?:Test|Fuzz)(?![a-z])\w*|Example\w*)\((\w*).*?\{", re.MULTILINE)
_JS_TEST = re.compile(r"(?<![\w.$])(?:t\.)?([xf]?)(it|test|describe|suite)((?:\.\w+)*)(?=\s*[(`])")
_JS_SKIP = re.compile(r"\.(?:skip|todo|failing|fails|skipIf|runIf)\b|\b(?:skip|todo)\s*:(?!\s*false)[^,}]*")
_JS_CHECK = re.compile(
    r"\b(?:assert|expect)[\w.]*\((?!\s*(?:true|1)\s*\))|\.should\b|\bthrow\b|\bt\.(?!skip|todo)\w+\("
    r"|\b(?:\w*[eE]qual|ok|match|throws|rejects|check\w*|verify\w*)\((?!\s*(?:true|1)\s*\))"
)


_RUST_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?<=\br)(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'""", re.DOTALL
)
_RUST_ITEM = re.compile(
    r"(?P<attributes>(?:#\[(?:[^\[\]]|\[[^\[\]]*\])*\]\s*)*)"
    r"(?:pub(?:\([^)]*\))? +)?(?:async +)?\b(?P<kind>mod|fn) +(?P<name>\w+)[^{;]*\{"
)
_RUST_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test)\b")
_RUST_CHECK = re.compile(
    r"assert\w*!?\s*\((?!\s*true\s*\))|\b(?:panic|unreachable)!|\.(?:unwrap|expect)\w*\(|\?|\b(?:check|verify)"
)


def _rust(path: str, source: str) -> Iterator[Case]:
    code = _code_only(source, _RUST_NOT_CODE)
    holders = [(len(code), "", frozenset(re.findall(r"#!\[cfg\((?!test\)).*\]", code)))]
    for item in _RUST_ITEM.finditer(code):
        if item["kind"] == "fn" and not _RUST_TEST.search(item["attributes"]):
            continue
        end, attributes = _closing(code, item.end() - 1), source[item.start() : item.end("attributes")]
        holders = [holder for holder in holders if holder[0] > item.start()]
        _, owner, inherited = holders[-1]
        own = re.findall(r"(?m)(?:^|\])\s*#\[(ignore|cfg\((?!test\)).*\)|cfg_attr\(.*ignore)", attributes)
        if item["kind"] == "mod":
            holders.append((end, f"{owner}{item['name']}::", inherited.union(own)))
            continue
        live = _before_return(code[item.end() : end])
        yield Case(
            path,
            owner + item["name"],
            read_body=partial(_one_line, source[item.end() : end]),
            read_checks=partial(_checking_statements, _RUST_CHECK, live, source[item.end() : end]),
            skips=inherited.union(own),
            acts=bool(live.strip()),
            asserts=bool(_RUST_CHECK.search(live)) or "should_panic" in item["attributes"],
            line=source.count("\n", 0, item.start("name")) + 1,
        )


def _rust_code_and_tests(source: str) -> tuple[str, str]:
    """Split a file into its code, and the modules and functions at its top level that only tests compile."""
    blanked, code, tests, done = _code_only(source, _RUST_NOT_CODE), "", "", 0
    for item in _RUST_ITEM.finditer(blanked):
        for_tests = _RUST_TEST.search(item["attributes"]) or "cfg(test)" in item["attributes"]
        if for_tests and blanked.count("{", 0, item.start()) == blanked.count("}", 0, item.start()):
            code += source[done : item.start()]
            done = _closing(blanked, item.end() - 1) + 1
            tests += f"\n{source[item.start() : done]}\n"
    return code + source[done:], tests


def _go(path: str, source: str) -> Iterator[Case]:
    code = _code_only(source)
    tags = frozenset(re.findall(r"^// ?(?:go:build|\+build) .*\S", source, re.MULTILINE))
    for test in _GO_TEST.finditer(code):
        end = _closing(code, test.end() - 1)
        live, text, t = _before_return(code[test.end() : end]), source[test.end() : end], test[2] or "t"
        check = rf"\.(?:Errorf?|Fatalf?)\((?!\))|\.Fail|\b(?:assert|require)\.|\bpanic\(|\({t}[,)]"
        skip = rf"(?:\bif [^\n]*\{{\s*)?\b(?:{t}|T\(\))\.Skip(?:f|Now)?\("
        yield Case(
            path,
            test[1],
            read_body=partial(_one_line, text),
            read_checks=partial(_checking_statements, check, live, text),
            skips=tags | {" ".join(found.split()) for found in re.findall(skip, live)},
            acts=bool(live.strip()),
            asserts=bool(re.search(check, live)) or "// Output:" in text,
            line=source.count("\n", 0, test.start()) + 1,
        )


def _javascript(path: str, source: str) -> Iterator[Case]:
    code = _code_only(source)
    focused = bool(re.search(r"\b(?:it|test|describe|suite)\.only\b|\bf(?:it|describe)\(['\"`]", code))
    holders: list[tuple[int, str, frozenset[str]]] = []
    taken: list[str] = []
    for call in _JS_TEST.finditer(code):
        start = code.find("(", call.end())
        if start >= 0 and code[_closing(code, start) + 1 :].startswith("("):
            start = _closing(code, start) + 1  # it.each(table)("name", ...)
        if not (title := re.match(r"""\(\s*(['"`])(.*?)\1""", code[start:], re.DOTALL)):
            continue
        end, rest = _closing(code, start), start + title.end()
        holders = [holder for holder in holders if holder[0] > start]
        _, owner, inherited = holders[-1] if holders else (0, "", frozenset({"only"} if focused else ()))
        name = owner + source[start + title.start(2) : start + title.end(2)]
        opening = re.search(r"=>\s*\{?|\)\s*\{|$", code[rest:end])
        assert opening
        head, body = code[rest : rest + opening.start()], code[rest + opening.end() : end]
        is_suite = call[2] in ("describe", "suite")
        own = re.findall(r"\b(?:t|this|ctx|context)\.(?:skip|todo)\(", "" if is_suite else body)
        skips = inherited | {*_JS_SKIP.findall(call[3] + head), *own, *call[1].strip("f")}
        if ".only" in call[3] or call[1] == "f":
            skips -= {"only"}
        holders.append((end, f"{name}::", skips))
        if not is_suite:
            taken.append(name)
            live = _before_return(body)
            yield Case(
                path,
                name if taken.count(name) == 1 else f"{name} ({taken.count(name)})",
                read_body=partial(_one_line, source[call.end() : start] + source[rest:end]),
                read_checks=partial(
                    _checking_statements, _JS_CHECK, live, source[rest + opening.end() : end]
                ),
                skips=skips,
                acts=bool(re.search(r"\w", live)),
                asserts=bool(_JS_CHECK.search(live)),
                line=source.count("\n", 0, call.start()) + 1,
            )


def _checking_statements(check: str | re.Pattern[str], code: str, source: str) -> list[str]:
    """Return each statement that has a check in it. `code` is the source as `_code_only` leaves it.

    Where a check only reports a failure, as Go's do, the `if` above it stands for it.
    """
    statements, done = [], 0
    for found in re.finditer(check, code):
        if found.start() < done:
            continue
        start = code.rfind("\n", 0, found.start()) + 1
        done = _statement_end(code, start)
        above = re.search(r"\bif [^\n]*(?=\{\s*\Z)", code[:start])
        first, last = above.span() if above else (start, len(code[:done].rstrip()))
        statements.append(_one_line(source[first:last]))
    return statements


def _statement_end(code: str, start: int) -> int:
    depth = 0
    for mark in re.compile(r"[()]|\n(?!\s*\.)").finditer(code, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "\n" and depth <= 0:
            return mark.start()
    return len(code)


def _one_line(code: str) -> str:
    return " ".join(code.split())


def _code_only(source: str, not_code: re.Pattern[str] = _NOT_CODE) -> str:
    """Blank out comments and the insides of strings, keeping everything else in its place."""

    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if match[0][0] == "/" else f"{match[0][0]}{spaces[2:]}{match[0][0]}"

    return not_code.sub(blank, source)


def _closing(code: str, opening: int) -> int:
    depth = 0
    for bracket in re.compile(r"[(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.start()
    return len(code)


def _before_return(body: str) -> str:
    """Return what runs before the first `return` that is bare and depends on nothing."""
    for bare in re.finditer(r"(?:^|;)[ \t]*return[ \t\r]*(?:;|$)", body, re.MULTILINE):
        if body.count("{", 0, bare.start()) == body.count("}", 0, bare.start()):
            return body[: bare.start()]
    return body
