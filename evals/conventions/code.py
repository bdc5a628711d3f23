"""What an expression may stand for, going by imports, assignments and annotations, in any order."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evals.conventions.scopes import Binding, Bound, Function, Index, Receiver, Scope, Site

_WRAPPERS = ("Annotated", "ClassVar", "Final", "Optional", "Union")
_CONTAINERS = ("builtins", "collections", "contextlib", "typing")


@dataclass(frozen=True)
class Instance:
    of: Scope
    made: Site | None = None
    """The call, if that is how it is known."""


@dataclass(frozen=True)
class Many:
    """A collection, an iterator or a context manager that gives these."""

    elements: tuple["Meaning", ...]


Meaning = Scope | Instance | Many | Site | str
"""A site is a literal. A string is a library's dotted name, with () wherever a function was called."""


class Code:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.classes = [scope for scope in index.scopes.values() if scope.is_class]
        self._meanings: dict[ast.expr, list[Meaning]] = {}
        self._lineages: dict[Scope, list[Scope]] = {}
        self._importing: set[str] = set()

    def meanings(self, site: Site | None) -> list[Meaning]:
        """Empty if there is no telling."""
        if site is None:
            return []
        if site.node not in self._meanings:
            self._meanings[site.node] = []  # For `x = x.next`.
            self._meanings[site.node] = list(dict.fromkeys(self._evaluate(site)))
        return self._meanings[site.node]

    def scopes(self, site: Site | None) -> list[Scope]:
        return [one for one in self.meanings(site) if isinstance(one, Scope)]

    def literals(self, site: Site | None) -> list[Site]:
        return [one for one in self.meanings(site) if isinstance(one, Site)]

    def constants(self, site: Site | None) -> list[object]:
        return [one.node.value for one in self.literals(site) if isinstance(one.node, ast.Constant)]

    def elements(self, site: Site) -> list[Site]:
        """The parts of a list or tuple, however it is nested, spread or joined. Anything else is one part."""
        found: list[Site] = []
        seen, waiting = set(), [site]
        while waiting:
            if (one := waiting.pop()) in seen:
                continue
            seen.add(one)
            match one.node:
                case ast.Tuple(parts) | ast.List(parts):
                    waiting += map(one.at, reversed(parts))
                case ast.Starred(value):
                    waiting.append(one.at(value))
                case ast.BinOp(left, ast.Add(), right):
                    waiting += (one.at(right), one.at(left))
                case _:
                    lists = [
                        x for x in self.literals(one) if isinstance(x.node, ast.Tuple | ast.List | ast.BinOp)
                    ]
                    waiting += lists
                    found += [] if lists else [one]
        return found

    def find(self, path: str) -> Scope | None:
        return next((one for one in self._imported(path) if isinstance(one, Scope)), None)

    def lineage(self, cls: Scope) -> list[Scope]:
        """The class, then those of ours that it inherits, nearest first."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]
            above = [one for base in self.bases(cls) if isinstance(base, Scope) for one in self.lineage(base)]
            # A base that two others share comes after both.
            self._lineages[cls] = [cls, *reversed(dict.fromkeys(reversed(above)))]
        return self._lineages[cls]

    def bases(self, cls: Scope) -> list[Meaning]:
        if not (isinstance(cls.node, ast.ClassDef) and cls.parent):
            return []
        return [one for base in cls.node.bases for one in self.meanings(Site(base, cls.parent))]

    def inherits(self, cls: Scope, path: str) -> bool:
        return any(one.path == path for one in self.lineage(cls))

    def is_protocol(self, cls: Scope) -> bool:
        return "typing.Protocol" in self.bases(cls)

    def serves_as(self, cls: Scope, other: Scope) -> bool:
        """Whether it inherits the other, or has all that the other asks for as a Protocol."""
        lineage = self.lineage(cls)
        if other in lineage or not self.is_protocol(other):
            return other in lineage
        own = self.methods(cls)
        return all(any(name in one.bindings for one in lineage) for name in other.bindings) and all(
            _accepts(own[name], wanted) for name, wanted in self.methods(other).items() if name in own
        )

    def setting(self, cls: Scope, name: str) -> Site | None:
        """The value of a class attribute, its own or inherited."""
        bindings = (binding for one in self.lineage(cls) for binding in one.bindings.get(name, ()))
        return next((one.site for one in bindings if isinstance(one, Bound) and one.how == "value"), None)

    def methods(self, cls: Scope) -> dict[str, Scope]:
        bindings = (
            b for one in reversed(self.lineage(cls)) for bound in one.bindings.values() for b in bound
        )
        return {one.name: one for one in bindings if isinstance(one, Scope) and one.is_function}

    def bindings(self, name: str, scope: Scope) -> list[Binding] | None:
        """None for a builtin."""
        here: Scope | None = scope
        while here:
            if name in here.bindings and (here is scope or not here.is_class):
                # In `reply = reply`, or an annotation, a class's own attribute hides nothing.
                outer = here.is_class and here.parent and self.bindings(name, here.parent)
                return outer or here.bindings[name]
            here = here.parent
        return None

    def _evaluate(self, site: Site) -> Iterator[Meaning]:
        match site.node:
            case ast.Name(name):
                bindings = self.bindings(name, site.scope)
                yield from [f"builtins.{name}"] if bindings is None else self._bound(bindings)
            case ast.Attribute(value, name):
                for one in self.meanings(site.at(value)):
                    yield from self._member(one, name)
            case ast.Call(ast.Name("super")) if site.scope.owner:
                yield from map(Instance, self.lineage(site.scope.owner)[1:2])
            case ast.Call(function):
                for one in self.meanings(site.at(function)):
                    yield from self._result(one, site)
            case ast.Subscript(value):
                yield from self._taken(site.at(value))
            case ast.IfExp(_, body, otherwise):
                yield from (*self.meanings(site.at(body)), *self.meanings(site.at(otherwise)))
            case ast.BoolOp(_, values):
                yield from (one for value in values for one in self.meanings(site.at(value)))
            case ast.NamedExpr(_, value) | ast.Await(value):
                yield from self.meanings(site.at(value))
            case ast.Lambda():
                yield self.index.scopes[site.node]
            case _:
                yield site

    def _bound(self, bindings: Iterable[Binding]) -> Iterator[Meaning]:
        for binding in bindings:
            match binding:
                case Scope():
                    yield binding
                case str():
                    yield from self._imported(binding)
                case Receiver(cls):
                    yield Instance(cls)
                case Bound("value", site):
                    yield from self.meanings(site)
                case Bound("type", site):
                    yield from self._typed(site)
                case Bound(_, site):
                    yield from self._taken(site)

    def _imported(self, dotted: str) -> list[Meaning]:
        if dotted in self.index.modules:
            return [self.index.modules[dotted]]
        outer, _, name = dotted.rpartition(".")
        if not outer or dotted in self._importing:
            return [dotted]
        self._importing.add(dotted)
        found = [member for one in self._imported(outer) for member in self._member(one, name)]
        self._importing.remove(dotted)
        return found

    def _member(self, of: Meaning, name: str) -> Iterator[Meaning]:
        match of:
            case str():
                yield self.index.modules.get(f"{of}.{name}", f"{of}.{name}")
            case Scope(ast.Module()) if name in of.bindings:
                yield from self._bound(of.bindings[name])
            case Scope(ast.Module()) if f"{of.path}.{name}" in self.index.modules:
                yield self.index.modules[f"{of.path}.{name}"]
            case Instance(cls) | (Scope(ast.ClassDef()) as cls):
                nearest = next((one.bindings[name] for one in self.lineage(cls) if name in one.bindings), ())
                for one in self._bound(nearest):
                    yield one
                    if isinstance(one, Scope) and _is_property(one):
                        yield from self._returned(one)

    def _result(self, of: Meaning, call: Site) -> Iterator[Meaning]:
        match of:
            case "contextlib.closing" | "copy.copy" | "dataclasses.replace" | "builtins.next":
                for first in call.arguments[:1]:
                    yield from self._taken(first)
            case str():
                yield of if of.rpartition(".")[2][:1].isupper() else f"{of}()"
            case Scope(ast.ClassDef()):
                yield Instance(of, call)
            case Scope():
                yield from self._returned(of)

    def _returned(self, function: Scope) -> Iterator[Meaning]:
        if (annotation := getattr(function.node, "returns", None)) and function.parent:
            yield from self._typed(Site(annotation, function.parent))

    def _taken(self, site: Site) -> Iterator[Meaning]:
        for one in self.meanings(site):
            match one:
                case Many(elements):
                    yield from elements
                case Site(ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts)):
                    yield from (meaning for part in parts for meaning in self.meanings(one.at(part)))
                case Site(ast.ListComp(part) | ast.GeneratorExp(part) | ast.DictComp(_, part)):
                    yield from self.meanings(one.at(part))
                case Scope() | Instance() | str():
                    yield one

    def _typed(self, site: Site, aliases: tuple[Site, ...] = ()) -> Iterator[Meaning]:
        """The values that an annotation describes."""
        match site.node:
            case ast.Constant(str(text)):
                try:
                    yield from self._typed(site.at(ast.parse(text, mode="eval").body), aliases)
                except (SyntaxError, ValueError):
                    return
            case ast.BinOp(left, _, right):
                yield from (*self._typed(site.at(left), aliases), *self._typed(site.at(right), aliases))
            case ast.Tuple(parts):
                yield from (one for part in parts for one in self._typed(site.at(part), aliases))
            case ast.Subscript(generic, inner):
                for one in self._typed(site.at(generic), aliases):
                    if not (isinstance(one, str) and one.startswith(_CONTAINERS)):
                        yield one
                    elif one.endswith(_WRAPPERS):
                        yield from self._typed(site.at(inner), aliases)
                    elif not one.endswith((".type", ".Literal", ".Callable")):
                        yield Many(tuple(self._typed(site.at(inner), aliases)))
            case ast.Name() | ast.Attribute():
                for one in self.meanings(site):
                    if isinstance(one, Scope) and one.is_class:
                        yield Instance(one)
                    elif one == "typing.Self":
                        yield Instance(site.scope)
                    elif isinstance(one, Site) and one not in aliases:
                        yield from self._typed(one, (*aliases, one))
                    elif isinstance(one, str) and one not in ("typing.Any", "typing.TypeVar"):
                        yield one


def _accepts(method: Scope, wanted: Scope) -> bool:
    """Whether it takes as many arguments. A `find` alone would make every Write a Search."""
    assert isinstance(method.node, Function) and isinstance(wanted.node, Function)
    given, asked = method.node.args, wanted.node.args
    return len(given.args) - len(given.defaults) <= len(asked.args) <= len(given.args)


def _is_property(scope: Scope) -> bool:
    return any(ast.unparse(one).endswith("property") for one in getattr(scope.node, "decorator_list", ()))
