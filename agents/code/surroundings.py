"""Picks the lines of a file that a reader needs to judge a change to it.

It goes by indentation, which shows the structure of nearly every language, and of a file that does not parse.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

WHOLE = 80
"""The most lines of a function, test or class that is shown whole."""
NEAR = 15
"""The lines shown on each side of a change in a longer function."""
SHORT = 20
"""The most lines of a definition that is shown whole because the change uses it."""
DEFINITIONS = 40
"""The most lines of all such definitions in one file."""

_CLOSES = re.compile(r"[)\]}]|\{$|end\b|</")
_INTRODUCES = ("@", "#", "//", "/*")
_GROUP = re.compile(r"(?:[\w()]+ )*(?:class|impl|trait|interface|mod|module|namespace|describe|suite)\b")
_IMPORT = re.compile(r"(?:import|from|use|using)\b|.*\brequire\(")
_DEFINES = re.compile(
    r"(?:[\w()]+ )*?(?:def|class|func|function|fn|type|struct|enum|interface|const|let|var|static) "
    r"(?:\(.*?\) )?(\w+)|(\w+) *(?::[^=]+)?=(?!=)"
)
_NAME = re.compile(r"\b(?!(?:import|from|as|use)\b)[A-Za-z_]\w*")
_PYTHON_MODULE = re.compile(r"^from \S+")


@dataclass(eq=False)
class _Block:
    """A statement with all that is indented under it, and the decorators and comments just above."""

    indent: int
    first: int
    head: int
    last: int
    text: str
    """Its line at `head`, which says what it is."""
    parent: "_Block | None"

    @property
    def span(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def is_group(self) -> bool:
        """Whether it holds functions or tests that can each be read alone, as a class does."""
        return bool(_GROUP.match(self.text))


def surroundings(lines: Sequence[str], changed: Collection[int]) -> set[int]:
    """Return the numbers of the lines around the changed ones, and of the definitions that those use."""
    innermost = _blocks(lines)
    shown: set[int] = set()
    groups: set[_Block | None] = {None}
    for number in changed:
        around = list(_around(innermost.get(number), number))
        shown.update(block.head for block in around)
        groups.update(block for block in around if block.is_group)
        fitting = [block for block in around if len(block.span) <= WHOLE]
        shown.update(fitting[-1].span if fitting else ())
        if long := next((block for block in around if block not in fitting and not block.is_group), None):
            shown.update(range(max(number - NEAR, long.first), min(number + NEAR, long.last) + 1))
    used = {name for number in changed if number in innermost for name in _NAME.findall(lines[number - 1])}
    in_scope = [block for block in dict.fromkeys(innermost.values()) if block and block.parent in groups]
    definitions = [number for number in _definitions(in_scope, used, lines) if number not in shown]
    return shown.union(definitions[:DEFINITIONS])


def _blocks(lines: Sequence[str]) -> dict[int, _Block | None]:
    """Return the innermost block that each line is in or follows, by the line's number."""
    innermost: dict[int, _Block | None] = {}
    block: _Block | None = None
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            indent = len(line) - len(line.lstrip())
            while block and block.indent > indent:
                block = block.parent
            if not block or block.indent < indent:
                block = _Block(indent, number, number, number, text, block)
            elif block.text.startswith(_INTRODUCES) and block.last == number - 1 and not _CLOSES.match(text):
                block.head, block.text = number, text
            elif not _CLOSES.match(text):
                block = _Block(indent, number, number, number, text, block.parent)
            outer: _Block | None = block
            while outer:
                outer.last, outer = number, outer.parent
        innermost[number] = block
    return innermost


def _around(block: _Block | None, number: int) -> Iterator[_Block]:
    """Yield the blocks that hold a line, from the inside out."""
    while block:
        if number <= block.last:
            yield block
        block = block.parent


def _definitions(blocks: Sequence[_Block], used: set[str], lines: Sequence[str]) -> Iterator[int]:
    """Yield the lines that import or define the used names. Of a long definition, that is its first."""
    for block in blocks:
        if _IMPORT.match(block.text):
            rows = range(block.head, block.last + 1)  # Not the comment above, which may be a licence.
            naming = [n for n in rows if used & {*_NAME.findall(_PYTHON_MODULE.sub("", lines[n - 1]))}]
            yield from dict.fromkeys([block.head, *naming] if naming else ())
        elif (defined := _DEFINES.match(block.text)) and (defined[1] or defined[2]) in used:
            yield from block.span if len(block.span) <= SHORT else [block.head]
