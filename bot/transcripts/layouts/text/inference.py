"""Infers a file's layout: each row suggests templates, and the one that explains the most rows wins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from bot.transcripts import names, stamps
from bot.transcripts.layout import Layout
from bot.transcripts.layouts.text import heads
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import LEAD, SYMBOLS, Head

_SAMPLE = 100  # Rows from each of the start, the middle and the end.
_TRIED = 16
_LEAD = re.compile(LEAD)
_MARK = rf"[:：|｜<>\[\](){{}}（）【】「」『』«»“”\"—–›·•・=~*`\\\t{SYMBOLS}]"
# A stamp, or what separates two fields.
_BREAK = re.compile(
    rf"({stamps.MASK}|(?: ?(?:{_MARK}|-{{1,2}}>|(?<=[ \x02])[-/@](?=[ \x01])|(?<!\w)[@_]|_(?!\w)|__"
    rf"|,(?= ?\[?\x01)|(?<=\x02),| (?= )|(?<= ) ) ?){{1,40}})"
)
_ASIDE = re.compile(r"(?<=\w) ?\([^()\x01]{0,60}\)| \[[^\[\]\x01]{1,60}\](?=:)")
_AFFILIATION = re.compile(r"(?<=\w) \\?[-–|/@] [^:\x01|]{1,40}?(?=:| {0,8}[\[(]?\x01)")
_EMPHASIS = re.compile(r"[*_`\\]")
_QUOTES = {'"': '"', "“": "”", "「": "」", "«": "»"}


def infer(rows: Sequence[Row]) -> Layout | None:
    """Return the layout whose heads repeat in these rows, if any does."""
    middle = max(len(rows) // 2, _SAMPLE)
    sample = [*rows[:_SAMPLE], *rows[middle : middle + _SAMPLE], *rows[middle + _SAMPLE :][-_SAMPLE:]]
    suggested = Counter(_suggestions(sample))
    tried = [template for template, _ in suggested.most_common(_TRIED)]
    scores = {template: _score(template, sample) for template in tried}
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


def _suggestions(rows: Sequence[Row]) -> Iterator[str]:
    """Yield the templates that each row could begin, alone or with the next rows."""
    shapes = [list(dict.fromkeys(_shapes(row.masked))) for row in rows]
    for at, options in enumerate(shapes):
        yield from (shape for shape in options if "{name}" in shape and shape[0] != ":")
        if _has_a_role(rows[at : at + 4], shapes[at : at + 3]):
            yield "{name}\n{any}\n{time}"
        for height in (2, 3):
            for stack in product(*shapes[at : at + height]):
                template = "\n".join(stack)
                once = template.count("{name}") == template.count("{time}") == 1
                keyed = stack[-1][0].isalpha() and "{name}" not in stack[-1]
                if once and template.count("{words}") <= (keyed and "{words}" in stack[-1]):
                    yield template
                elif once and "{words}" in stack[0] and stack[0].endswith(": {words}") and height == 2:
                    yield template.replace(" {words}", "")


def _has_a_role(rows: Sequence[Row], shapes: Sequence[Sequence[str]]) -> bool:
    """Return whether a block has a full name, a role or company, a time and then words, each on its row."""
    fields = zip(("{name}", "{name}", "{time}"), shapes, strict=False)
    block = [row.apart for row in rows] == [True, False, False, False]
    return block and " " in rows[0].text and all(field in options for field, options in fields)


def _shapes(row: str) -> Iterator[str]:
    """Yield the templates for one masked row."""
    lead = _LEAD.match(row)
    whole = row[lead.end() if lead else 0 :].partition(" {#")[0]
    whole = whole.rstrip("-= ") if whole.endswith(("--", "==")) else whole
    row = _ASIDE.sub("", whole)
    tagged = [whole] if "\1" in whole[:60] else []
    for variant in dict.fromkeys((row, *tagged, _AFFILIATION.sub("", row[:200], count=1) + row[200:])):
        parts = [part for part in _BREAK.split(variant[:300]) if part.strip(" ") or len(part) > 1]
        yield from _openings(parts, "", complete=len(variant) <= 300)
    yield from _endings([part for part in _BREAK.split(row[-120:]) if part], row)


def _openings(parts: Sequence[str], template: str, complete: bool) -> Iterator[str]:
    """Yield each way to go on from `template`, reading the next part as a field or as the words."""
    if not parts:
        if complete and "{" in template and not template.startswith("{any}"):
            yield _tidy(template) + " {words}" * template.rstrip("*_ ").endswith((":", "："))
        elif complete and "{name}" in template:
            yield _tidy(template)
        return
    part, rest = parts[0], parts[1:]
    if len(template) > 80:
        return
    if part[0] != "\1" and not any(map(str.isalnum, part)):
        yield from _openings(rest, template + part, complete)
        return
    if "{name}" in template or re.fullmatch(r"\w[\w ]{0,20}[:：] ?", _EMPHASIS.sub("", template)):
        yield from _with_words(template, "".join(parts))
    gap = " " * template.endswith("}")
    if part[0] == "\1":
        if "{time}" not in template:
            yield from _openings(rest, f"{template}{gap}{{time}}", complete)
        return
    text = part.strip()
    if "{name}" not in template:
        if names.could_be_name(names.sender(text)):
            yield from _openings(rest, f"{template}{gap}{{name}}", complete)
        if "{time}" in template and len(words := text.split(maxsplit=2)) > 2 and words[1][0].isupper():
            yield f"{_tidy(template)} {{name}} {{words}}"
    bracketed = "{name}" in template and "{time}" in template and template.rstrip().endswith(("[", "("))
    if (
        (bracketed and not text.startswith("to "))
        or text.isdecimal()
        or (text in parts[2:3] and not template)
    ):
        yield from _openings(rest, f"{template}{gap}{{any}}", complete)
    elif (
        len(text) < 16
        and rest
        and (rest[0][0] in "\1=" or (rest[0].lstrip("*_")[:1] in (":", "：") and "{name}" not in template))
    ):
        yield from _openings(rest, f"{template}{gap}{text}{' ' * (rest[0][0] == chr(1))}", complete)


def _with_words(template: str, words: str) -> Iterator[str]:
    """Yield the template that ends with these words. An opening bracket belongs to the words."""
    head = template.rstrip(' ([{<"“「【«@')
    if head.endswith((" *", " **")):
        head = head.rstrip("* ")
    opened = template[len(head) :].strip()
    if not head.endswith("{name}") or (template.endswith("  ") and words[0] != "\1"):
        ending = re.search(r" ?[\[(]\x01\x02*+[\])]$| [-–—|@] \x01\x02*+$", words[-60:])
        column = re.search(r"( \| |\t)[^|\t]{1,20}$", words[-60:])
        opening = _tidy(head + "\t" * head.endswith("{name}"))
        yield opening + " " * (not opening.endswith("\t")) + "{words}"
        if column and words[0] != "\1" and column[1].strip(" ") in head:
            yield f"{opening} {{words}}{column[1]}{{any}}"
        if ending and "{time}" not in head:
            yield f"{opening} {{words}}{re.sub(stamps.MASK, '{time}', ending[0])}"
    elif opened in _QUOTES:
        yield f"{_tidy(head)} {opened}{{words}}{_QUOTES[opened]}"


def _endings(parts: Sequence[str], row: str) -> Iterator[str]:
    """Yield the template of a row that ends with its speaker, as in `Yes. — Ana, 0:05`."""
    for at in range(max(len(parts) - 6, 1), len(parts)):
        if re.fullmatch(r"[\"”]? ?[-–—~(\[|] ?|\t", parts[at]):
            for ending in _openings(parts[at + 1 :], "", complete=True):
                if "{name}" in ending and "{words}" not in ending and not ending[0].isalpha():
                    quote = row[0] if parts[at][0] in '"”' and row[0] in _QUOTES else ""
                    yield f"{quote}{{words}}{parts[at]}{ending}"


def _tidy(template: str) -> str:
    """Return a template without Markdown's emphasis, unless nothing else marks the name."""
    plain = _EMPHASIS.sub("", template)
    if plain.strip(" ") == "{name}" and "**" in template:
        return "**{name}**"
    plain = re.sub(r"\s{0,40}\t\s{0,40}| {2,40}", "\t", plain.replace("：", ":")).strip(" ")
    # Beside a time or a mark, the width of a gap says nothing.
    return re.sub(r"(?<!\{name\})\t|\t(?=\{time\}|[^{])", " ", plain).strip(" ")
