"""Finds, checks and replaces the Mermaid diagrams in a file, without touching any other byte."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from agents.code.documents import is_mermaid_file

BOM = "\ufeff"

_FENCED = re.compile(
    r"^[ \t]*(?P<fence>(?P<mark>[`~])(?P=mark){2,})(?!(?P=mark))(?P<language>[^`\n]*)\n"
    r"(?P<body>(?:.*\n)*?)[ \t]*(?P=fence)(?P=mark)*[ \t]*$",
    re.MULTILINE,
)
_ASCIIDOC = re.compile(
    r"^\[(?:source, *)?(?P<language>mermaid)\b.*\n(?P<fence>-{4,}|\.{4,}) *\n"
    r"(?P<body>(?:.*\n)*?)(?P=fence) *$",
    re.MULTILINE,
)
_RST = re.compile(
    r"^(?P<indent> *)\.\. (?P<language>mermaid):: *\n(?:[ \t]+:[\w-]+:.*\n)*"
    r"(?P<body>(?:[ \t]*\n|(?P=indent)[ \t]+\S.*\n)+)",
    re.MULTILINE,
)
_BLOCKS = {".rst": _RST, ".adoc": _ASCIIDOC, ".asciidoc": _ASCIIDOC}


@dataclass(frozen=True)
class Diagram:
    start: int
    end: int
    """A slice of the file's lines."""
    source: str
    """The diagram's text, with no margin, trailing spaces or carriage returns."""


def diagrams_in(path: str, text: str) -> list[Diagram]:
    lines = [line.rstrip("\r\n") for line in _lines(text)]
    found = []
    for start, end in _spans(path, lines):
        if filled := [n for n in range(start, end) if lines[n].strip()]:
            start, end = filled[0], filled[-1] + 1
            found.append(Diagram(start, end, tidied("\n".join(lines[start:end]))))
    return found


def tidied(source: str) -> str:
    return textwrap.dedent("\n".join(line.rstrip() for line in _lines(source))).strip("\n")


def replaced(text: str, diagram: Diagram, source: str) -> str:
    """Return the file's text with one diagram replaced.

    New lines take the diagram's margin and line ending, and those that stay are kept as they were.
    """
    lines = _lines(text)
    old, bare, new = lines[diagram.start : diagram.end], diagram.source.split("\n"), source.split("\n")
    ending = _ending(old[0]) or _ending(lines[0]) or "\n"
    margin = old[0].rstrip().removesuffix(bare[0])
    block = []
    for change, i, j, k, m in SequenceMatcher(a=bare, b=new, autojunk=False).get_opcodes():
        block += old[i:j] if change == "equal" else [margin * bool(line) + line for line in new[k:m]]
    drawn = "".join(line if _ending(line) else line + ending for line in block)
    if not _ending(old[-1]):
        drawn = drawn.rstrip("\r\n")
    return "".join((BOM * text.startswith(BOM), *lines[: diagram.start], drawn, *lines[diagram.end :]))


def _spans(path: str, lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    if is_mermaid_file(path):
        yield 0, len(lines)
        return
    text = "\n".join(lines) + "\n"
    for block in _BLOCKS.get(PurePosixPath(path.lower()).suffix, _FENCED).finditer(text):
        if re.match(r"(?i)[ {]*mermaid(?![\w-])", block["language"]):
            yield text.count("\n", 0, block.start("body")), text.count("\n", 0, block.end("body"))


def _lines(text: str) -> list[str]:
    """Split a text into lines, with their endings.

    `splitlines` would also break at characters that end no line of a file.
    """
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(BOM))


def _ending(line: str) -> str:
    return line.removeprefix(line.rstrip("\r\n"))


_SETTINGS = r"\A---\n.*?\n---$|%%\{.*?(?:\}%%|\Z)"
_NOT_TO_ADD = {
    "a fence, which would end its block": r"```|^\s*(?:~{3,}|-{4,}|\.{4,})",
    "settings or an init directive": _SETTINGS,
    "a click or a link": (
        r"(?:^|;)\s*(?:click|callback|links?)[ \t]+[\w\"`][^\n]*"
        r"|(?:\bhref\s*[=\"']|\$link\b|\bimg\s*:|\burl\(|javascript:|https?://)[^\s\"]*"
    ),
    # <<interface>> is a class diagram's own notation.
    "HTML": r"(?!(?<=<)<[\w ]+>>)<[a-z/!?][^>\n]*",
    "a control character": r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]",
}


def why_refused(before: str, after: str) -> str | None:
    """Return why the new version is refused, to follow the word "it"."""
    for what, pattern in _NOT_TO_ADD.items():
        if _found(pattern, after) - _found(pattern, before):
            return f"adds {what}"
    if _type(after) != _type(before):
        return f"is no longer a {_type(before)}"
    return None


def _found(pattern: str, source: str) -> set[str]:
    return {found.strip() for found in re.findall(pattern, source, re.I | re.M | re.S)}


def _type(source: str) -> str:
    words = re.findall(r"[\w-]+", re.sub(rf"(?ms){_SETTINGS}|%%[^\n]*", "", source))
    first = words[0] if words else "diagram"
    return "flowchart" if first == "graph" else first
