"""Carries what people have put into a record's file over to the file that replaces it."""

import re
from collections.abc import Sequence
from contextlib import suppress

import yaml

from agents.knowledge.page_reader import Page, Unreadable, parse


def with_manual_edits(text: str, pages: Sequence[Page]) -> str:
    """Return `text`, as the bot has rendered it, with what people have added to the earlier pages.

    Where the pages differ on a key or on markup, the last wins.
    """
    for keep in (_markup, _keys, _sections) if pages else ():
        # People's part must not change what the file says of its record.
        with suppress(Unreadable):
            if parse(kept := keep(text, pages)).gist == parse(text).gist:
                text = kept
    return text


def _markup(text: str, pages: Sequence[Page]) -> str:
    """Keep people's links and emphasis, in each section that still reads the same."""
    for name, ours in parse(text).sources.items():
        same = (one for page in pages if (one := page.sources.get(name)) and one.reading == ours.reading)
        if typed := [one.markdown for one in same if one.markdown != ours.markdown]:
            text = text.replace(f"\n{ours.markdown}\n", f"\n{typed[-1]}\n", 1)
    return text


def _keys(text: str, pages: Sequence[Page]) -> str:
    pairs = {key.value: (key, value) for page in pages for key, value in page.added_keys}
    if not pairs:
        return text
    mapping = yaml.MappingNode("tag:yaml.org,2002:map", list(pairs.values()), flow_style=False)
    added = re.sub(r"(?m)^\.\.\.\n", "", yaml.serialize(mapping, allow_unicode=True, width=1000))
    return text.replace("\n---\n", f"\n{added}---\n", 1)


def _sections(text: str, pages: Sequence[Page]) -> str:
    longest_first = sorted((page.additions for page in pages), key=len, reverse=True)
    kept = ""
    for added in longest_first:
        if added not in kept:
            kept += f"\n{added}\n"
    return text + kept
