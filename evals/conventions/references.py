"""Who calls a function, or hands it on to be called."""

import ast
from collections.abc import Callable, Iterable, Iterator

from evals.conventions.code import Code
from evals.conventions.scopes import Function, Scope, Site

_CONSTRUCTORS = ("__init__", "__post_init__", "__call__", "__enter__", "__exit__")
_COMMONPLACE = frozenset(name for kind in (dict, list, set, str) for name in dir(kind))


def named(code: Code, name: str) -> list[Site]:
    """Each use of a name, or of what it was imported as."""
    spellings = sorted({name, *code.index.aliases.get(name, ())})
    return [site for one in spellings for site in code.index.uses.get(one, ())]


def calls_to(code: Code, path: str) -> list[Site]:
    if not (callee := code.find(path)):
        return []
    uses = (site for site in named(code, callee.name) if callee in code.scopes(site))
    return [code.index.calls[site.node] for site in uses if site.node in code.index.calls]


def _references(code: Code, function: Scope, among: Callable[[Site], bool]) -> list[Site]:
    """With those made through a base class or a Protocol, and likely ones on a value of no known type."""
    if isinstance(function.node, ast.Lambda) and function.parent:
        return list(filter(among, [Site(function.node, function.parent)]))
    if not function.is_function:
        return []
    if function.owner and function.name in _CONSTRUCTORS:
        heirs = [cls for cls in code.classes if function.owner in code.lineage(cls)]
        return [call for cls in heirs for call in calls_to(code, cls.path) if among(call)]
    uses = named(code, function.name)
    if function.owner:
        uses = [site for site in uses if type(site.node) is ast.Attribute or site.scope is function.owner]
    return [site for site in uses if among(site) and _may_mean(code, site, function)]


def leading_to(
    code: Code,
    ends: Iterable[Scope],
    through: Callable[[Site], bool],
    until: Callable[[Scope], bool] = lambda scope: False,
) -> dict[Scope, list[Site]]:
    """The ends and all that can lead to them, each with the references to it."""
    found: dict[Scope, list[Site]] = {}
    waiting = list(ends)
    while waiting:
        if (scope := waiting.pop()) not in found:
            found[scope] = _references(code, scope, through)
            waiting += [site.scope for site in found[scope] if not until(site.scope)]
    return found


def handed_over(code: Code, site: Site | None) -> Iterator[Site]:
    """The expressions by which a function gets into an argument: through `partial`, and local names."""
    if site is None:
        return
    yield site
    match site.node:
        case ast.Call(function, [first, *_]) if "functools.partial" in code.meanings(site.at(function)):
            yield from handed_over(code, site.at(first))
        case ast.IfExp(_, body, otherwise):
            yield from (*handed_over(code, site.at(body)), *handed_over(code, site.at(otherwise)))
        case ast.Name(name) if _times_read(code, name, site.scope) == 1:
            # Used twice, it may also be called some other way.
            for binding in site.scope.bindings.get(name, ()):
                if (source := getattr(binding, "site", None)) and site.node not in ast.walk(source.node):
                    yield from handed_over(code, source)


def passed_as(code: Code, site: Site | None, seen: tuple[Site, ...] = ()) -> Iterator[Site]:
    """The expression, or for a function's parameter, what each of its callers gives."""
    if site is None or site in seen:
        return
    function, name = site.scope, getattr(site.node, "id", None)
    taken = function.node.args if isinstance(function.node, Function) else None
    names = [one.arg for one in (*taken.posonlyargs, *taken.args, *taken.kwonlyargs)] if taken else []
    if name is None or name not in names:
        yield site
        return
    position = names.index(name) - (names[0] in ("self", "cls"))
    for use in _references(code, function, lambda use: use.node in code.index.calls):
        yield from passed_as(code, code.index.calls[use.node].argument(position, name), (*seen, site))


def _times_read(code: Code, name: str, scope: Scope) -> int:
    return sum(isinstance(use.node, ast.Name) and use.scope.within(scope.path) for use in named(code, name))


def _may_mean(code: Code, site: Site, function: Scope) -> bool:
    meant, owner = code.scopes(site), function.owner
    if function in meant:
        return True
    if not (owner and isinstance(site.node, ast.Attribute)):
        return False
    if meant:
        return any(
            one.owner and one.name == function.name and code.serves_as(owner, one.owner) for one in meant
        )
    receivers = code.meanings(site.at(site.node.value))
    unknown = all(isinstance(one, str) and "()" in one for one in receivers)
    call = code.index.calls.get(site.node)
    return bool(unknown and function.name not in _COMMONPLACE and call and _fits(call, function))


def _fits(call: Site, function: Scope) -> bool:
    assert isinstance(call.node, ast.Call) and isinstance(
        function.node, ast.FunctionDef | ast.AsyncFunctionDef
    )
    taken, given = function.node.args, len(call.arguments)
    spread = any(isinstance(one, ast.Starred) for one in call.node.args)
    if spread or taken.vararg or taken.kwarg or any(one.arg is None for one in call.node.keywords):
        return True
    most = len(taken.posonlyargs) + len(taken.args) - 1
    return most - len(taken.defaults) <= given <= most + len(taken.kwonlyargs)
