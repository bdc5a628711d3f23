"""Finds records' ids and tickets' keys in what people say or type."""

import re


def id_pattern(prefix: str) -> str:
    """Return a pattern for ACT-004, act-4 or ACT 4, whose one group is the number without leading zeros."""
    return rf"(?i:(?<![\w-]){re.escape(prefix)}[ #\u2010-\u2015-]{{0,2}}0*(\d{{1,9}})(?!\w|\.\d))"


def is_named(key: str, text: str) -> bool:
    """Return whether the text has this id or key, such as ACT-004, TASK-12 or acme/api#7."""
    if not (parts := re.fullmatch(r"(.+)([-#])(\d+)", key)):
        return False
    prefixes = (parts[1],) if parts[2] == "-" else ("issue", "ticket", parts[1].rpartition("/")[2])
    return any(str(int(parts[3])) in re.findall(id_pattern(prefix), text) for prefix in prefixes)
