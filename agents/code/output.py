"""Makes a program's output fit for a model, a card or an issue.

It masks more freely than a review of code may, as a false alarm costs only one word here.
"""

import re

from agents.text.credentials import masked

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NAME = r"(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
_SIGN = r"""[^\s"'`&,;()\[\]<>]"""
_NAMED = re.compile(
    rf"""(?i)(\b(?:bearer|basic) +|--[\w-]{{0,30}}{_NAME} +|{_NAME}["']?(?: ?= ?|: +| ?: ?(?=["']))["']?)"""
    rf"(?={_SIGN}{{0,40}}\d)(?={_SIGN}{{0,40}}[a-z]){_SIGN}{{12,}}"
)


def uncoloured(output: str) -> str:
    return _COLOUR.sub("", output)


def readable(output: str) -> str:
    # Colours go first, as a code such as `[31m` would pass for the start of the word after it.
    return _NAMED.sub(r"\1[secret]", masked(uncoloured(output)))
