"""Reads Python tests for the ways in which one can never fail."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from agents.code.test_parsing import always_true

Flaw = Literal["empty", "always true", "swallowed", "unasserted", "no assertion"]

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_CHECKS = re.compile(
    r"assert|raises|warn|fail|expect|check|verif|valid|ensure|compare|test|wait|match|call$", re.I
)
_TEST_SIDE = re.compile(r"test|helper|util|support|fixture|common")
_ON_PURPOSE = re.compile(r"#.*(?:raise|crash|error|exception|fail|smoke|work|ok\b|warn|hang)", re.IGNORECASE)
_OF_EQUALITY = re.compile(r"eq|refl|ident|same|hash|nan|compar|cmp|order|singleton|cache", re.IGNORECASE)


def python_flaws(source: str) -> dict[int, Flaw]:
    """Return each test's flaw, by its line. The source must parse."""
    tree, lines = ast.parse(source.removeprefix("\ufeff")), source.split("\n")
    own = {"self", "cls", "super", *_own_names(tree)}
    flaws = {}
    for test in ast.walk(tree):
        with suppress(RecursionError):  # A test that is nested too deeply to judge.
            if isinstance(test, _Function) and test.name.startswith("test") and (flaw := _flaw(test, own)):
                explained = any(map(_ON_PURPOSE.search, lines[test.lineno - 1 : test.end_lineno]))
                if not (flaw == "no assertion" and explained):
                    flaws[test.lineno] = flaw
    return flaws


def _own_names(tree: ast.Module) -> Iterator[str]:
    """Yield what the tests themselves define, and so may assert on a test's behalf."""
    for node in ast.walk(tree):
        if isinstance(node, _Function | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = ("test" if node.level else node.module) if isinstance(node, ast.ImportFrom) else ""
            yield from (
                one.asname or one.name.partition(".")[0]
                for one in node.names
                if _TEST_SIDE.search(f"{module} {one.name}".replace("pytest", "").replace("unittest", ""))
            )


def _flaw(test: _Function, own: set[str]) -> Flaw | None:
    if any(
        "parametrize" not in (said := ast.unparse(d)) and "patch" not in said for d in test.decorator_list
    ):
        return None  # It may be a fixture, or have its checks in the decorator.
    if all(_is_filler(statement) for statement in test.body):
        # A docstring may be a doctest, a fixture may assert, and a subclass may switch a test off.
        return None if test.args.args or ">>>" in (ast.get_docstring(test) or "") else "empty"
    nodes = [node for statement in test.body for node in ast.walk(statement)]
    helpers = own | {argument.arg for argument in test.args.args}
    checks = [node for node in nodes if _may_check(node, helpers)]
    caught = {inner for node in nodes if _swallows(node) for inner in _tried(node)}
    live = [check for check in checks if check not in caught]
    if any(not always_true(check, bool(_OF_EQUALITY.search(test.name))) for check in live):
        return None
    if live:
        return "always true"
    if any(isinstance(check, ast.Assert) or "assert" in ast.unparse(check) for check in checks):
        return "swallowed"
    if checks:
        return None
    return "unasserted" if any(map(_is_unmade, nodes)) else "no assertion"


def _is_filler(statement: ast.stmt) -> bool:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, ast.Pass)


def _may_check(node: ast.AST, helpers: set[str]) -> bool:
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func).removeprefix("pytest.").removeprefix("unittest.")
        return bool(_CHECKS.search(name)) or re.split(r"\W", name)[0] in helpers
    return isinstance(node, ast.Assert | ast.Raise | ast.Yield)


def _swallows(node: ast.AST) -> bool:
    return isinstance(node, ast.Try) and any(
        (
            not handler.type
            or re.search(r"\b(?:(?:Base)?Exception|AssertionError)\b", ast.unparse(handler.type))
        )
        and all(map(_is_filler, handler.body))
        and not node.orelse
        for handler in node.handlers
    )


def _tried(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes whose failures a `try` catches.

    `pytest.fail` raises what `except Exception` does not catch.
    """
    inside = (inner for statement in getattr(node, "body", ()) for inner in ast.walk(statement))
    return (one for one in inside if not (isinstance(one, ast.Call) and "pytest" in ast.unparse(one.func)))


def _is_unmade(node: ast.AST) -> bool:
    """Return whether a check is written and never made, such as `total == 5` alone on its line, or a mock's
    `assert_called_once` with no brackets.
    """
    match node:
        case ast.Expr(ast.Compare(ops=[ast.Eq() | ast.Is()])):
            return True
        case ast.Expr(ast.Attribute(attr=name)):
            return name.startswith("assert_")
    return False
