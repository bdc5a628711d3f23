"""The part of Jinja that a project's own prompt may use: enough to lay material out, too little to compute.

This is checked on the syntax tree, as merely compiling `{{ 9 ** 9 ** 9 }}` never ends.
"""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches

from jinja2 import Environment, TemplateSyntaxError, nodes

from agents.prompting.template import DIVIDER, Prompt, Read
from agents.text import clipped

STATEMENTS = (nodes.Template, nodes.Output, nodes.If, nodes.For, nodes.Include)
EXPRESSIONS = (
    *(nodes.Literal, nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Slice, nodes.Filter, nodes.Test),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not, nodes.CondExpr),
    *(nodes.Add, nodes.Sub, nodes.Neg, nodes.Concat),
)
FILTERS = ("default", "first", "join", "last", "length", "lower", "sort", "tojson", "trim", "upper")
LOOP_FIELDS = ("first", "index", "index0", "last", "length")
MOST_INCLUDES = 30
MOST_TERMS, MOST_FILTERS, LONGEST_JOINER = 40, 3, 10
PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class InvalidPrompt(Exception):
    """A project's own prompt can't be used. The message names the file, and what is wrong with it."""


def validated_prompt(path: str, read: Read, is_own: Callable[[str], bool], packaged: Prompt) -> Prompt:
    """Return the prompt at this path, if it can stand in for the packaged one.

    `read` may raise Broken too.
    """
    try:
        reading = _Validator(read, is_own, packaged)
        reading.file((path,), ())
        prompt = Prompt(read(path), read)
    except TemplateSyntaxError:
        raise InvalidPrompt(f"{path}: an if or a for reaches across the line <!-- material -->.") from None
    except (RecursionError, SyntaxError):
        raise InvalidPrompt(f"{path}: it is nested too deeply.") from None
    except ValueError as error:
        raise InvalidPrompt(f"{path}: {error}") from None
    if not DIVIDER.split(prompt.source)[1].strip():
        raise InvalidPrompt(f"{path}: there is nothing after the line <!-- material -->.")
    return prompt


def did_you_mean(wrong: str, right: Collection[str]) -> str:
    return "".join(f" Did you mean {one}?" for one in get_close_matches(wrong, right, 1))


class _Validator:
    def __init__(self, read: Read, is_own: Callable[[str], bool], packaged: Prompt) -> None:
        self._read, self._is_own, self._packaged = read, is_own, packaged
        self._jinja = Environment()
        self._includes = 0

    def file(self, trail: tuple[str, ...], looping: tuple[str, ...]) -> None:
        """Check one file.

        `trail` is the files that led here, and `looping` the names that the loops around it give.
        """
        try:
            tree = self._jinja.parse(self._read(trail[-1]))
        except TemplateSyntaxError as error:
            raise InvalidPrompt(f"{trail[-1]}, line {error.lineno}: {clipped(error.message or '')}") from None
        self._statement(tree, trail, looping)

    def _statement(self, node: nodes.Node, trail: tuple[str, ...], looping: tuple[str, ...]) -> None:
        own = self._is_own(trail[-1])
        if own and not isinstance(node, STATEMENTS):
            raise _fault_at(trail, node, "a prompt can use only the tags if, for and include.")
        if isinstance(node, nodes.Include):
            self._include(node, trail, looping)
        inside = looping
        if isinstance(node, nodes.For):
            if node.recursive or (looping and not _part_of(node.iter, looping)):
                cause = "this loop may never end. An inner loop can only go through the outer one's item."
                raise _fault_at(trail, node, cause)
            inside = (*looping, *(name.name for name in _terms(node.target) if isinstance(name, nodes.Name)))
        for child in node.iter_child_nodes():
            if isinstance(child, nodes.Stmt):
                self._statement(child, trail, inside)
            elif own and (fault := self._fault_in(child, looping if child is _source(node) else inside)):
                raise _fault_at(trail, child, fault)

    def _include(self, node: nodes.Include, trail: tuple[str, ...], looping: tuple[str, ...]) -> None:
        path = node.template.value if isinstance(node.template, nodes.Const) else None
        if not (isinstance(path, str) and PATH.fullmatch(path) and node.with_context):
            raise _fault_at(
                trail, node, 'an include must name a file inside the folder, as in "ship/notes.md".'
            )
        if path in trail:
            raise _fault_at(trail, node, f"{path} includes itself, which would never end.")
        self._includes += 1
        if self._includes > MOST_INCLUDES:
            raise _fault_at(trail, node, f"a prompt can include at most {MOST_INCLUDES} files.")
        try:
            self._read(path)
        except FileNotFoundError:
            raise _fault_at(trail, node, f"it includes {clipped(path)}, and there is no such file.") from None
        self.file((*trail, path), looping)

    def _fault_in(self, expression: nodes.Node, looping: tuple[str, ...]) -> str | None:
        terms = _terms(expression)
        filters = [term.name for term in terms if isinstance(term, nodes.Filter)]
        if len(terms) > MOST_TERMS or len(filters) > MOST_FILTERS or filters.count("join") > 1:
            return "this expression is too long."
        return next(filter(None, (self._fault_of(term, looping) for term in terms)), None)

    def _fault_of(self, term: nodes.Node, looping: tuple[str, ...]) -> str | None:
        variables = {*self._packaged.variables, *looping, *["loop"] * bool(looping)}
        match term:
            case nodes.Name(name=name) if name not in variables:
                return f"there is no variable {clipped(name)}.{did_you_mean(name, variables)}"
            case nodes.Getattr(node=nodes.Name(name="loop"), attr=field) if field in LOOP_FIELDS:
                return None
            case nodes.Getattr(attr=field) if field not in self._packaged.fields:
                return f"there is no field {clipped(field)}.{did_you_mean(field, self._packaged.fields)}"
            case nodes.Filter(name=name) if name not in FILTERS:
                return f"{clipped(name)} is not among the filters: {', '.join(FILTERS)}."
            case nodes.Filter(name=name, args=[_, *_] as args) if name != "default" and not (
                name == "join" and all(map(_is_joiner, args))
            ):
                return f"{name} can't be given that."
            case nodes.Test(name=name) if name not in self._jinja.tests:
                return f"there is no test {clipped(name)}."
        if isinstance(term, EXPRESSIONS):
            return None
        return "a prompt can't call or multiply anything, so that it can't run without end."


def _terms(expression: nodes.Node) -> list[nodes.Node]:
    return [expression, *expression.find_all(nodes.Node)]


def _source(node: nodes.Node) -> nodes.Node | None:
    return node.iter if isinstance(node, nodes.For) else None


def _part_of(expression: nodes.Node, names: Collection[str]) -> bool:
    if isinstance(expression, nodes.Getattr):
        return _part_of(expression.node, names)
    return isinstance(expression, nodes.Name) and expression.name in names


def _is_joiner(argument: nodes.Node) -> bool:
    return isinstance(argument, nodes.Const) and len(str(argument.value)) <= LONGEST_JOINER


def _fault_at(trail: tuple[str, ...], node: nodes.Node, cause: str) -> InvalidPrompt:
    return InvalidPrompt(f"{trail[-1]}, line {node.lineno}: {cause}")
