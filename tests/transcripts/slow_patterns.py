"""Finds every regular expression of a package, and writes the texts that would make a bad one slow."""

import ast
import re
from importlib import import_module
from inspect import getsource
from pkgutil import walk_packages
from re import _parser

SCANNING = ("search", "sub", "split", "findall", "finditer")
ALPHABET = 'aA1 _.:-("[,\n。'


def expressions(package):
    """By name, each one's method: `search` if the source ever scans with it, and else `fullmatch`."""
    found = walk_packages(package.__path__, f"{package.__name__}.")
    modules = [package, *(import_module(module.name) for module in found)]
    methods = {}
    for module in modules:
        source, short = getsource(module), module.__name__.rpartition(".")[2]
        for name, value in vars(module).items():
            many = (
                value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            )
            scans = isinstance(value, list) or any(f"{name}.{method}" in source for method in SCANNING)
            for n, pattern in enumerate(one for one in many if isinstance(one, re.Pattern)):
                methods[f"{short}.{name} {n}"] = pattern.search if scans else pattern.fullmatch
        for call in ast.walk(ast.parse(source)):
            match call:
                case ast.Call(ast.Attribute(ast.Name("re"), method), [ast.Constant(str(written)), _, *_]):
                    if method != "compile":
                        pattern = re.compile(written)
                        methods[f"{short}:{call.lineno}"] = getattr(
                            pattern, "search" if method in SCANNING else "fullmatch"
                        )
    return methods


def slow_input_candidates(pattern):
    """Return pairs of a text that leads up to an unbounded repetition, and a fragment to repeat there."""
    pairs = set()

    def spell(nodes, before):
        text = ""
        for kind, value in nodes:
            match kind.name:
                case "LITERAL":
                    text += chr(value)
                case "IN" | "ANY" | "NOT_LITERAL":
                    one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]))
                    text += next(filter(one.match, ALPHABET + pattern.pattern), "")
                case "BRANCH":
                    text += min([spell(branch, before + text) for branch in value[1]], key=len)
                case "SUBPATTERN":
                    text += spell(value[-1], before + text)
                case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                    least, most, body = value
                    lead, once = before + text, spell(body, before + text)
                    if most == _parser.MAXREPEAT:
                        fragments = (once, lead + once, *ALPHABET, *(once + other for other in ALPHABET))
                        pairs.update((lead, fragment) for fragment in fragments if fragment)
                    text += once * least
        return text

    whole = spell(_parser.parse(pattern.pattern, pattern.flags), "")
    return sorted({*pairs, ("", whole or "a")})
