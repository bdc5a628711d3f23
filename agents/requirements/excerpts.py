"""Picks the parts of a transcript that a checker reads, so that it costs only a share of the whole."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from agents.meetings.material import listed, numbered
from agents.records import Saved
from agents.records.item import Item
from agents.records.transcript import Line, Transcript

REACH = 15
LATER_MENTIONS = 2
RARE = 12
"""A word on more lines than this says little about which point is being discussed."""


def excerpts(transcript: Transcript, drafts: Sequence[Saved[Item]], share: float, least: int) -> list[Line]:
    """Return every draft's best lines and their replies, then more around them until the share is used.

    The drafts count towards the share. A short meeting gets `least` characters, being too cheap to cut.
    """
    lines = transcript.lines
    room = max(least, share * len(numbered(lines)) - len(listed(drafts)))
    items = [draft.record for draft in drafts]
    cited = [[evidence.line for evidence in item.evidence] for item in items]
    best = [n for numbers in cited for n in numbers[:3]]
    first = [n for numbers in cited for n in numbers[:1]]
    chosen = {line.n: line for line in (*transcript.around(best, 0, 0), *transcript.around(first, 0, 1))}
    room -= len(numbered(chosen.values()))
    every = [n for numbers in cited for n in numbers]
    for n in _outwards(every, _later_mentions(transcript, items)):
        if n not in chosen and 1 <= n <= len(lines):
            room -= len(numbered([lines[n - 1]]))
            if room < 0:
                break
            chosen[n] = lines[n - 1]
    return [chosen[n] for n in sorted(chosen)]


def _outwards(cited: Sequence[int], echoes: Sequence[int]) -> Iterator[int]:
    # Twice as far ahead as back: agreement and objection come after a proposal.
    for step in range(REACH + 1):
        for n in cited:
            yield from (n + step, n - (step + 1) // 2)
        if 2 <= step <= 4:
            yield from (n + step - 2 for n in echoes)


def _later_mentions(transcript: Transcript, drafts: Sequence[Item]) -> list[int]:
    """Return later lines that share rare words with a draft: where it may have been dropped unnoticed."""
    where: defaultdict[str, list[int]] = defaultdict(list)
    for line in transcript.lines:
        for stem in _stems(line.text):
            where[stem].append(line.n)
    found = []
    for draft in drafts:
        after = draft.evidence[0].line + 3 if draft.evidence else 0
        scores: defaultdict[int, float] = defaultdict(float)
        for stem in _stems(draft.text):
            for n in where[stem] if len(where[stem]) <= RARE else ():
                if n > after:
                    scores[n] += 1 / len(where[stem])
        found += sorted(scores, key=lambda n: (scores[n], n), reverse=True)[:LATER_MENTIONS]
    return found


def _stems(text: str) -> list[str]:
    return sorted({word[:6] for word in re.findall(r"\w{3,}", text.casefold())})
