"""Finds the tests in Python, Go and JavaScript source, and whether each still checks anything."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TEST_FILE = re.compile(
    r"(?:^|/)(?:test_[^/]*\.py|tests?\.py|[^/]*[._-](?:test|spec)\.\w+|test(?:-[^/]*)?\.[cm]?[jt]s"
    r"|[^/]*Tests?\.(?:java|kt|cs|php|swift)|(?:test|__tests__)/.*\.[cm]?[jt]sx?|tests/.*\.rs)$"
)
_TEST_SIDE = re.compile(r"(?:^|/)(?:(?:tests?|__tests__|__snapshots__|spec|testdata)/|conftest\.py$)")
_JAVASCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


@dataclass(frozen=True)
class Case:
    path: str
    name: str
    """The test's name, with the classes or suites that hold it: "TestCart::test_total"."""
    body: str
    skips: frozenset[str]
    """Whatever may keep it from running, or its failure from counting."""
    acts: bool
    asserts: bool
    line: int = field(compare=False)

    @property
    def short_name(self) -> str:
        return self.name.rpartition("::")[2]


def is_test_file(path: str) -> bool:
    """Return whether a runner would pick it up by its name."""
    return bool(_TEST_FILE.search(path))


def belongs_to_tests(path: str) -> bool:
    """Return whether a file is a test, or a test's fixture or data."""
    return is_test_file(path) or bool(_TEST_SIDE.search(path))


def cases(path: str, source: str) -> dict[str, Case] | None:
    """Return a file's tests by name. None if the file is in another language, or cannot be parsed."""
    if path.endswith(".py"):
        try:
            found = list(_python(path, ast.parse(source.removeprefix("\ufeff")).body, "", frozenset()))
        except (SyntaxError, ValueError, RecursionError):
            return None
    elif path.endswith(".go"):
        found = list(_go(path, source))
    elif _JAVASCRIPT.search(path):
        found = list(_javascript(path, source))
    else:
        return None
    return {case.name: case for case in found}


_PYTHON_SKIP = re.compile(
    r"(?:\b(?:pytest|mark|unittest)\.|^ *)(?:skip(?:[iI]f|Unless)?|xfail|expectedFailure|importorskip)"
    r"(?:[(\],)]|$)|\b(?:[sS]kipTest|__test__)\b"
    r"|parametrize\(.*, (?:\[\]|\(\))[,)]",
    re.MULTILINE,
)
_PYTHON_CHECK = re.compile(r"assert|raises|warns|\bfail|expect|check|verify", re.IGNORECASE)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def _python(path: str, body: list[ast.stmt], owner: str, inherited: frozenset[str]) -> Iterator[Case]:
    around = inherited | _python_skips([n for n in body if not isinstance(n, _Function | ast.ClassDef)])
    for node in body:
        if isinstance(node, ast.ClassDef) and (node.name.startswith("Test") or node.bases):
            skips = around | _python_skips([*node.decorator_list])
            yield from _python(path, node.body, f"{owner}{node.name}::", skips)
        elif isinstance(node, _Function) and node.name.startswith("test"):
            ends = (n for n, statement in enumerate(node.body) if isinstance(statement, ast.Return))
            live = [s for s in node.body[: next(ends, len(node.body)) + 1] if not _is_idle(s)]
            yield Case(
                path,
                owner + node.name,
                body="\n".join(map(ast.unparse, (*node.decorator_list, *live))),
                skips=around | _python_skips([*node.decorator_list, *node.body]),
                acts=bool(live),
                asserts=any(_is_check(part) for statement in live for part in ast.walk(statement)),
                line=node.lineno,
            )


def _python_skips(nodes: list[ast.AST]) -> frozenset[str]:
    found = set()
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            code = ast.unparse(node)
            if _PYTHON_SKIP.search(re.sub(r"""(['"]).*?\1""", "", code)):
                found.add(code)
    return frozenset(found)


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.Return):
        return statement.value is None or isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)


def _is_check(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return not _is_constant(node.test)
    if isinstance(node, ast.Call) and _PYTHON_CHECK.search(name := ast.unparse(node.func)):
        return not (name.startswith("self.assert") and all(map(_is_constant, node.args)))
    return isinstance(node, ast.Raise)


def _is_constant(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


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
            body=" ".join(text.split()),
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
                body=" ".join((source[call.end() : start] + source[rest:end]).split()),
                skips=skips,
                acts=bool(re.search(r"\w", live)),
                asserts=bool(_JS_CHECK.search(live)),
                line=source.count("\n", 0, call.start()) + 1,
            )


def _code_only(source: str) -> str:
    """Blank out comments and the insides of strings, keeping everything else in its place."""

    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if match[0][0] == "/" else f"{match[0][0]}{spaces[2:]}{match[0][0]}"

    return _NOT_CODE.sub(blank, source)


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
