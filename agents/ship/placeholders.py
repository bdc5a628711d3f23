"""Finds placeholders in a plan. Real code has dots and TODOs too, so each kind of text has its rule."""

import re

_DOTS = r"(?:\.\.\.|…)"
_LATER = r"(?:TODO|TBD|FIXME)\b"
_QUOTED = re.compile(r"""`[^`]*`|"(?:\\.|[^"\\\n])*"|(?<!\w)[rbfu]{0,2}'(?:\\.|[^'\\\n])*'|“[^”]*”""")
_LONG_STRING = re.compile(r'""".*?"""' r"|'''.*?'''", re.DOTALL)
_LIKE_ANOTHER = r"(?i:\b(?:similar(?:ly)? to|same as|like in) task \d+)"

_IN_PROSE = re.compile(
    rf"(?<![\w.])(?<![Tt]he )(?<!\b[Aa] ){_LATER}(?!\.\w)|(?<!\S){_DOTS}(?!\S)|{_LIKE_ANOTHER}"
    r"|(?i:\bto be (?:decided|determined)\b|\b(?:implement|fill in) later\b)"
)
_ALONE = re.compile(rf"\s*(?:{_DOTS}|{_LATER}(?::.*)?)\s*")
_IN_COMMAND = re.compile(rf"(?<!\S){_DOTS}(?!\S)|^\s*{_LATER}|(?<!\S)<[a-z][\w -]*\w>(?!\S)")
_IN_CODE = re.compile(
    rf"(?:(?<!\S)(?:#|//|--)|/\*|<!--)\s*(?:{_LATER}|{_DOTS}|{_LIKE_ANOTHER}"
    r"|(?i:(?:the )?rest of (?:the )?(?:code|file|function|class|method|tests)\b(?: (?:is|stays))?"
    r"(?: unchanged| the same| here)?\W*$|(?:your |existing )?(?:code|implementation) (?:goes )?here\W*$))"
    rf"|^\s*{_LATER}:?(?: [A-Za-z]+)*\.?\s*$|^\s*{_LIKE_ANOTHER}"
)
_EMPTY_BODY = re.compile(rf"^\s*(?:(?:async )?def .*:\s*)?{_DOTS}\s*$|\{{\s*{_DOTS}\s*\}}")
_NEEDS_NO_BODY = re.compile(r"\bProtocol\b|@(?:\w+\.)?(?:overload|abstractmethod)\b")
_DOCUMENTS = (".md", ".rst", ".txt", ".adoc")


def in_prose(text: str) -> str | None:
    found = _IN_PROSE.search(_QUOTED.sub("''", text))
    return found[0] if found else None


def in_command(line: str) -> str | None:
    found = _IN_COMMAND.search(_QUOTED.sub("''", line))
    return found[0].strip() if found else None


def in_code(code: str, path: str, existing: str) -> str | None:
    """Return the first placeholder in a step's code, if any.

    A line that the file has already is only being quoted.
    """
    if _ALONE.fullmatch(code):
        return code.strip()
    if path.endswith(_DOCUMENTS):
        return None
    known = {line.strip() for line in existing.splitlines()}
    dots_are_code = path.endswith((".pyi", ".yml", ".yaml")) or _NEEDS_NO_BODY.search(code)
    for line in _LONG_STRING.sub("''", code).splitlines():
        bare = _QUOTED.sub("''", line)
        put_off = _IN_CODE.search(bare) or (_EMPTY_BODY.search(bare) and not dots_are_code)
        if put_off and line.strip() not in known:
            return line.strip()
    return None
