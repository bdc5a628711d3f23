"""Keeps what people said out of the log.

An exception's message, or a library's line, may quote anything: a query's parameters, a model's reply, a
payload from Slack. Of those, only phrases that stand in the source code which wrote them are kept.
"""

import linecache
import logging
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

PHRASE = 3
"""Words in a row. Fewer would be found in any long file."""
LONGEST = 600

_WORD = re.compile(r"\w+")
_CODE = re.compile(r"[a-z]+(_[a-z]+)*|SQLITE_[A-Z_]+|[0-9A-Z]{5}")
OUR_PACKAGES = ("bot", "agents")


def is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in OUR_PACKAGES


def message_of(record: logging.LogRecord) -> str:
    """Return a line's text, redacted. Our own lines may be given only ids, numbers and exceptions."""
    if not is_ours(record):
        return f"{_phrases_in_source(str(record.msg), [record.pathname])} ({record.filename}:{record.lineno})"
    given = (described(one) if isinstance(one, BaseException) else one for one in record.args or ())
    return str(record.msg).replace("%r", "%s") % tuple(given) if record.args else str(record.msg)


def described(error: BaseException) -> str:
    """Return an error's type, the codes that a server gave, and the safe part of its message."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    files.append(getattr(sys.modules.get(type(error).__module__), "__file__", None) or "")
    codes = ", ".join(dict.fromkeys(code for one in _chain(error) for code in _codes(one)))
    words = _phrases_in_source(str(error), files)
    return type(error).__name__ + (f" [{codes}]" if codes else "") + (f": {words}" if words else "")


def traceback_of(error: BaseException) -> str:
    parts = ("".join(traceback.format_tb(one.__traceback__)) + described(one) for one in _chain(error))
    return "\nCaused by:\n".join(parts)


def _chain(error: BaseException) -> Iterator[BaseException]:
    seen: set[int] = set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        yield cause
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)


def _codes(error: BaseException) -> Iterator[str]:
    if isinstance(error, OSError) and isinstance(error.errno, int):
        yield f"errno {error.errno}"
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code", "sqlstate", "sqlite_errorname"):
            with suppress(Exception):
                code = getattr(holder, name)
                if isinstance(code, int) or _CODE.fullmatch(code):
                    yield str(code)


def _phrases_in_source(text: str, files: Iterable[str]) -> str:
    """Return the text with an ellipsis for each stretch that is in none of the files."""
    found, sources = list(_WORD.finditer(text[:LONGEST])), [_words_of(file) for file in files]
    words, kept = [match[0] for match in found], set[int]()
    for start, word in enumerate(words):
        # A name such as JIRA_TOKEN is nobody's speech, and is worth having alone.
        for size in (PHRASE, 1) if "_" in word else (PHRASE,):
            phrase = words[start : start + size]
            if len(phrase) == size and any(f" {' '.join(phrase)} " in source for source in sources):
                kept.update(range(start, start + size))
    stretches = ((keep, list(places)) for keep, places in groupby(range(len(words)), kept.__contains__))
    return " ".join(
        " ".join(text[found[places[0]].start() : found[places[-1]].end()].split()) if keep else "…"
        for keep, places in stretches
    )


@lru_cache(64)
def _words_of(file: str) -> str:
    return " ".join(["", *_WORD.findall("".join(linecache.getlines(file))), ""])
