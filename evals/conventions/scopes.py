"""One pass over the source: its modules, classes and functions, what each binds, and where names are used."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from evals.conventions.violation import Violation

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(eq=False)
class Scope:
    """A module, a class or a function."""

    node: ast.Module | ast.ClassDef | Function
    file: str
    path: str
    """Such as bot.slack.api.Api.call."""
    parent: "Scope | None" = None
    bindings: dict[str, list["Binding"]] = field(default_factory=dict)
    """A class has those of `self` too."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, Function)

    @property
    def owner(self) -> "Scope | None":
        """The class of which it is a method."""
        return self.parent if self.parent and self.parent.is_class else None

    def within(self, path: str) -> bool:
        return f"{self.path}.".startswith(f"{path}.")

    def breaks(self, rule: str, wrong: str, fix: str) -> Violation:
        return Violation(self.file, getattr(self.node, "lineno", 1), rule, wrong, fix)


class Site(NamedTuple):
    """An expression, and where its names are looked up."""

    node: ast.expr
    scope: Scope

    def at(self, node: ast.expr) -> "Site":
        return Site(node, self.scope)

    def argument(self, position: int, keyword: str) -> "Site | None":
        if not isinstance(self.node, ast.Call):
            return None
        named = [one.value for one in self.node.keywords if one.arg == keyword]
        return next(map(self.at, [*named, *self.node.args[position : position + 1]]), None)

    @property
    def arguments(self) -> list["Site"]:
        call = self.node
        given = [*call.args, *(one.value for one in call.keywords)] if isinstance(call, ast.Call) else []
        return list(map(self.at, given))

    @property
    def text(self) -> str:
        return ast.unparse(self.node)

    def breaks(self, rule: str, wrong: str, fix: str) -> Violation:
        return Violation(self.scope.file, self.node.lineno, rule, wrong, fix)


class Bound(NamedTuple):
    """A name is this value, is of this type, or is taken out of this by `for`, `with` or unpacking."""

    how: Literal["value", "type", "element"]
    site: Site


class Receiver(NamedTuple):
    """A method's `self` or `cls`."""

    of: Scope


Binding = Scope | Bound | Receiver | str
"""A string is the dotted name of what was imported."""


@dataclass
class Index:
    modules: dict[str, Scope] = field(default_factory=dict)
    scopes: dict[ast.AST, Scope] = field(default_factory=dict)
    uses: defaultdict[str, list[Site]] = field(default_factory=lambda: defaultdict(list))
    """Each name and attribute that is read, by its last word."""
    calls: dict[ast.expr, Site] = field(default_factory=dict)
    """By what is called."""
    aliases: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """What else a name has been imported as."""
    unparsed: list[Violation] = field(default_factory=list)


def read(root: Path, packages: Iterable[str]) -> Index:
    index = Index()
    for path in sorted(path for package in packages for path in (root / package).rglob("*.py")):
        file = path.relative_to(root).as_posix()
        try:
            tree = ast.parse(path.read_bytes(), file)
        except (SyntaxError, ValueError, OSError) as error:
            line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            wrong = f"it doesn't parse ({cause}), so nothing was checked"
            index.unparsed.append(Violation(file, line, "syntax", wrong, "make it valid Python"))
            continue
        name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        index.modules[name] = module = Scope(tree, file, name)
        _walk(index, module, list(tree.body))
    return index


def _walk(index: Index, scope: Scope, waiting: list[Any]) -> None:
    """By exact type and with no visitor, as this meets every node and takes much of the time."""
    while waiting:
        node = waiting.pop()
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                index.uses[node.id].append(Site(node, scope))
        elif kind is ast.Attribute:
            if type(node.ctx) is ast.Load:
                index.uses[node.attr].append(Site(node, scope))
            waiting.append(node.value)
        elif kind is ast.Call:
            index.calls[node.func] = Site(node, scope)
            waiting += (node.func, *node.args, *node.keywords)
        elif kind is list:
            waiting += node
        elif kind in (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef):
            waiting += _enter(index, scope, node)
        elif kind is not ast.Constant and isinstance(node, ast.AST):
            if kind in _BINDERS:
                _note(index, scope, node)
            waiting += [getattr(node, name) for name in node._fields if name not in _UNRUN]


_UNRUN = frozenset(("ctx", "op", "ops", "annotation", "type_comment"))
_BINDERS = frozenset(
    (
        *(ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.For, ast.AsyncFor, ast.comprehension, ast.withitem),
        *(ast.Import, ast.ImportFrom),
    )
)


def _enter(index: Index, outer: Scope, node: ast.ClassDef | Function) -> list[Any]:
    """Gives the parts that run in the outer scope."""
    name = getattr(node, "name", "<lambda>")
    index.scopes[node] = scope = Scope(node, outer.file, f"{outer.path}.{name}", outer)
    outer.bindings.setdefault(name, []).append(scope)
    decorators = getattr(node, "decorator_list", [])
    if isinstance(node, ast.ClassDef):
        _walk(index, scope, [node.body])
        return [decorators]
    given = node.args
    for one in filter(None, (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg)):
        if outer.is_class and one.arg in ("self", "cls"):
            scope.bindings[one.arg] = [Receiver(outer)]
        else:
            scope.bindings[one.arg] = [Bound("type", Site(one.annotation, outer))] if one.annotation else []
    _walk(index, scope, [node.body, given.defaults, given.kw_defaults])
    return [decorators]


def _note(index: Index, scope: Scope, node: ast.AST) -> None:
    match node:
        case ast.Assign(targets, value):
            for target in targets:
                _bind(target, Bound("value", Site(value, scope)))
        case ast.NamedExpr(target, value):
            _bind(target, Bound("value", Site(value, scope)))
        case ast.AnnAssign(target, annotation, given):
            _bind(target, Bound("type", Site(annotation, scope)))
            if given:
                _bind(target, Bound("value", Site(given, scope)))
        case ast.For(target, source) | ast.AsyncFor(target, source) | ast.comprehension(target, source):
            _bind(target, Bound("element", Site(source, scope)))
        case ast.withitem(source, ast.expr() as target):
            _bind(target, Bound("element", Site(source, scope)))
        case ast.Import() | ast.ImportFrom():
            for name, dotted in _imported(node, scope.file):
                scope.bindings.setdefault(name, []).append(dotted)
                index.aliases[dotted.rpartition(".")[2]].add(name)


def _imported(node: ast.Import | ast.ImportFrom, file: str) -> Iterator[tuple[str, str]]:
    for one in node.names:
        if isinstance(node, ast.ImportFrom):
            package = file.split("/")[: -node.level] if node.level else []
            yield one.asname or one.name, ".".join(filter(None, (*package, node.module, one.name)))
        else:
            top = one.name.partition(".")[0]
            yield (one.asname, one.name) if one.asname else (top, top)


def _bind(target: ast.expr, bound: Bound) -> None:
    scope, value = bound.site.scope, bound.site.node
    match target:
        case ast.Name(name):
            scope.bindings.setdefault(name, []).append(bound)
        case ast.Attribute(ast.Name("self"), name) if scope.owner:
            scope.owner.bindings.setdefault(name, []).append(bound)
        case ast.Tuple(parts) if (
            bound.how == "value" and isinstance(value, ast.Tuple) and len(value.elts) == len(parts)
        ):
            for part, given in zip(parts, value.elts, strict=True):
                _bind(part, Bound("value", Site(given, scope)))
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                _bind(part, Bound("element", bound.site))
