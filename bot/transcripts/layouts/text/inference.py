"""Infers a file's layout: each row suggests templates, and the one that explains the most rows wins."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import names, stamps
from bot.transcripts.layout import Layout
from bot.transcripts.layouts.text import heads
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.suggestions import suggest
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import ends_sentence

_SAMPLE = 100  # Rows from each of the start, the middle and the end.
_TRIED = 16


def infer(rows: Sequence[Row]) -> Layout | None:
    """Return the layout whose heads repeat in these rows, if any does."""
    middle = max(len(rows) // 2, _SAMPLE)
    sample = [*rows[:_SAMPLE], *rows[middle : middle + _SAMPLE], *rows[middle + _SAMPLE :][-_SAMPLE:]]
    suggested = Counter(suggest(sample))
    # `{name}` alone fits every short row, so it says nothing of how common the best template should be.
    likely = [(template, count) for template, count in suggested.most_common(_TRIED) if template != "{name}"]
    tried = [template for template, count in likely if count >= likely[0][1] / 3]
    scores = {template: _score(template, sample) for template in (*tried, *suggested.keys() & {"{name}"})}
    best = max(scores, key=scores.__getitem__, default=None)
    timed = sum(map(_opens_with_time, sample))
    # Two of those rows may be a header's date and length.
    if best is None or scores[best] <= max(timed - 2, 0) * 0.3:
        return Layout(turns=()) if timed > (len(rows) > 2) else None
    return Layout(turns=(best, *_variations(best, list(suggested))))


def _opens_with_time(row: Row) -> bool:
    return row.masked.lstrip(" \t#*[(").startswith("\1")


def _score(template: str, rows: Sequence[Row]) -> float:
    """Weigh the turns that a template finds, by how sure their names are and how much of them it explains."""
    found = heads.candidates([template], rows)
    speakers = heads.of_speakers(found, rows, template)
    counts = Counter(head.name for head in speakers)
    following = [head.at for head in speakers[1:]] + [len(rows)] * bool(speakers)
    spoken = [
        head
        for head, at in zip(speakers, following, strict=True)
        if head.words or any(row.masked.strip("\1\2") or not row.masked for row in rows[head.end : at])
    ]
    sureness = sum(_sureness(head, counts[head.name] > 1) for head in spoken)
    returning = sum(counts[head.name] > 1 for head in spoken)
    timed, labelled = "{time}" in template, bool(re.search(r"[:：]|\*\*", template))
    # Documents are full of dashes, brackets and short rows, so there the names must come back.
    if not (labelled or (timed and "{name} {words}" not in template)) and returning < max(len(spoken) / 2, 2):
        return 0
    if sum(stamps.masked(head.words[:40]).startswith("\1") for head in spoken) > max(len(spoken) * 0.7, 1):
        return 0  # The head goes on, in a way that this template does not explain.
    if (
        template.startswith("{words}")
        and not timed
        and sum(ends_sentence(head.words) for head in spoken) < len(spoken) / 2
    ):
        return 0  # A list of people, each with a role.
    if len(counts) == 1 and all(" | " in head.words for head in spoken):
        return 0  # A table, whose first column has one value.
    fields = len(re.findall(r"\{|\n", template.replace("{words}", "")))
    fit: float = (len(speakers) / max(len(found), 1)) ** (0.2 if labelled else 0.5)
    # One label throughout may be a keyword, and only a space between a name and words is a guess.
    doubt: float = 0.6 ** ((len(counts) == 1) + ("{name} {words}" in template))
    return sureness * doubt * fit * (0.4 + 0.6 * fields + 0.1 * labelled + 0.01 * len(template.split("{")[0]))


def _sureness(head: Head, comes_back: bool) -> float:
    name = names.sender(head.name or "")
    return (1 if names.looks_like_name(name) else 0.6) * (1 if comes_back else 0.4)


def _variations(best: str, suggested: Sequence[str]) -> list[str]:
    """Return the other ways of writing `Name: words`, since people add a time to only some turns."""

    def is_label(template: str) -> bool:
        bare = re.sub(r"\[\{time\}\]|\(\{time\}\)|^\{time\}(?: -)?|\{time\}(?=:)|[ \[\]]", "", template)
        return bare == "{name}:{words}"

    return [other for other in suggested if other != best and is_label(other)][:4] if is_label(best) else []
