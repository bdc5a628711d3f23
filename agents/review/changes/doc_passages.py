"""Finds the passages of a repository's docs that speak of what a change touches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from posixpath import basename, dirname

from agents.code.diffs import FileDiff
from agents.code.documents import is_adr, is_own_prose
from agents.repositories.architecture_documents import Document
from agents.text import lines_of
from agents.text.relevance import stem

LOOSE = 30
"""The most passages that are shown only for sharing plain words with the change."""
LONG = 20
"""The most lines in a passage. Of a longer table or listing, only the part around a match is shown."""

_HISTORY = re.compile(
    r"(?i)(?:^|/)(?:change(?:log|s)|history|news|release[-_ ]?notes|releases|licen[cs]e|_?posts|blog)[./]"
    r"|(?:^|/)(?:dec|req|mtg|adr)-\d"
)
_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]+|\w+(?:[./-]\w+)*")
_COMPOUND = re.compile(r"^--|[a-z][A-Z]|[A-Za-z][_./]\w|^[A-Z]{4,}$")
_DEFINITION = re.compile(r"\b(?:def|class|func|function|fn|type|struct|interface|enum) (?:\(.*?\) )?(\w+)")
_KEYWORD = re.compile(
    r"self|this|true|false|none|null|return|import|from|const|class|func(?:tion)?|else|elif|with|async|await"
    r"|raise|throw|while|that|when|then|have|will|type|string|print|default|export|and|for|not|def|var|let|the"
)


def is_doc(path: str) -> bool:
    """Return whether a file is prose that should describe the present, unlike a changelog or a decision
    record.
    """
    return is_own_prose(path) and not is_adr(path) and not _HISTORY.search(path)


def nearest_first(paths: Sequence[str], diff: Sequence[FileDiff]) -> list[str]:
    """Sort the docs: first those beside or above a changed file, then the shallowest."""
    folders = {PurePosixPath(folder) for folder in {dirname(file.path) for file in diff}}
    above = folders.union(*(folder.parents for folder in folders))
    return sorted(paths, key=lambda path: (PurePosixPath(path).parent not in above, path.count("/"), path))


def candidates(docs: Mapping[str, str], diff: Sequence[FileDiff]) -> list[Document]:
    """Return each doc that has such passages, with every other line blank."""
    if not docs:
        return []
    names = _names(diff)
    words = _words(" ".join(names))
    lines = {path: lines_of(text) for path, text in docs.items()}
    firm, loose = [], []
    for path, rows in lines.items():
        for heading, span, fenced in _paragraphs(rows):
            text = "\n".join(rows[n] for n in span)
            as_code = set(_tokens(text if fenced else " ".join(re.findall(r"`+([^`]+)`", text))))
            if any(
                token in as_code or _COMPOUND.search(token) for token in names.intersection(_tokens(text))
            ):
                firm.append((path, [*heading, *span]))
            elif len(shared := words & _words(text)) > 1 and not all(word.isdigit() for word in shared):
                loose.append((-len(shared) / (len(_words(text)) + 10), path, [*heading, *span]))
    shown: dict[str, set[int]] = {}
    for path, numbers in [*firm, *(one[1:] for one in sorted(loose)[:LOOSE])]:
        shown.setdefault(path, set()).update(numbers)
    return [
        Document(path, tuple(row if n in kept else "" for n, row in enumerate(lines[path])))
        for path, kept in shown.items()
    ]


def _names(diff: Sequence[FileDiff]) -> set[str]:
    """Return the names of the changed files, and those in and around their changed lines."""
    # A large change says the same words over and over, so each is taken apart only once.
    words = {word for file in diff for text in _changed_text(file) for word in text.split()}
    tokens = {one for one in _tokens(" ".join(words)) if not _KEYWORD.fullmatch(one.lower())}
    return tokens | {name for file in diff for name in (file.path, basename(file.path))}


def _changed_text(file: FileDiff) -> Iterator[str]:
    """Yield each changed line, with what holds it: the definition, the setting or the line above."""
    holder = above = ""
    for row in lines_of(file.unified[file.unified.find("\n@@") + 1 :]):
        if defined := _DEFINITION.search(row):
            holder = defined[1]
        if row.startswith(("+", "-")):
            yield f"{holder} {above} {row[1:]}"
        above = row if row.startswith(" ") else ""


def _tokens(text: str) -> Iterator[str]:
    """Yield a text's tokens, with their parts. `client.fetch_all` is also `client` and `fetch_all`."""
    for token in _TOKEN.findall(text):
        yield from (one for one in {token, *re.split(r"[./]", token)} if len(one) > 2 or one.isdigit())


def _words(text: str) -> set[str]:
    parts = re.findall(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}|[A-Z]{4,}|\d+", text)
    return {stem(part.lower()) for part in set(parts) if not _KEYWORD.fullmatch(part.lower())}


def _paragraphs(rows: Sequence[str]) -> Iterator[tuple[list[int], list[int], bool]]:
    """Yield the indexes of its heading and of its own lines, and whether it has code in it."""
    heading: list[int] = []
    fences = 0
    for filled, group in groupby(range(len(rows)), key=lambda n: bool(rows[n].strip())):
        span = list(group)
        if not filled:
            continue
        marks = sum(rows[n].lstrip().startswith(("```", "~~~")) for n in span)
        fenced = bool(marks or fences % 2 or rows[span[0]].startswith(("    ", "\t")))
        fences += marks
        if not fenced and rows[span[0]].startswith(("#", "= ", "== ")):
            heading = span[:1]
        for start in range(0, len(span), LONG):
            yield [*heading, span[0]], span[start : start + LONG], fenced
