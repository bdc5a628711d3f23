"""Suggests templates: each way in which a row's parts could be a name, a time and words."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from bot.transcripts import names, stamps
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import LEAD, SYMBOLS

_LEAD = re.compile(LEAD)
_MARK = rf"[:：|｜<>\[\](){{}}（）【】「」『』«»“”\"—–‹›·•・=~*`\\\t{SYMBOLS}]"
# A stamp, or what separates two fields.
_BREAK = re.compile(
    rf"({stamps.MASK}|(?: ?(?:{_MARK}|-{{1,2}}>|(?<=[ \x02])[-/@](?=[ \x01])|(?<!\w)[@_]|_(?!\w)|__"
    rf"|,(?= ?\[?\x01)|(?<=\x02),| (?= )|(?<= ) ) ?){{1,40}})"
)
_ASIDE = re.compile(r"(?<=\w) ?\([^()\x01]{0,60}\)| \[[^\[\]\x01]{1,60}\](?=:)| <[^<>@]{1,60}@[^<>]{1,60}>")
_AFFILIATION = re.compile(r"(?<=\w) \\?[-–|/@] [^:\x01|]{1,40}?(?=:| {0,8}[\[(]?\x01)")
_EMPHASIS = re.compile(r"[*_`\\]")
_QUOTES = {'"': '"', "“": "”", "「": "」", "«": "»"}


def suggest(rows: Sequence[Row]) -> Iterator[str]:
    """Yield the templates that each row could begin, alone or with the next rows."""
    shapes = [list(dict.fromkeys(_shapes(row.masked))) for row in rows]
    for at, options in enumerate(shapes):
        yield from (shape for shape in options if "{name}" in shape and shape[0] != ":")
        if _has_a_role(rows[at : at + 4], shapes[at : at + 3]):
            yield "{name}\n{any}\n{time}"
        if at and not rows[at].apart and rows[at].text.startswith("—"):
            yield from _signed(rows[at - 1].text, options)
        for height in (2, 3):
            for stack in product(*shapes[at : at + height]):
                template = "\n".join(stack)
                once = template.count("{name}") == template.count("{time}") == 1
                keyed = stack[-1][0].isalpha() and "{name}" not in stack[-1]
                if once and template.count("{words}") <= (keyed and "{words}" in stack[-1]):
                    yield template
                elif once and "{words}" in stack[0] and stack[0].endswith(": {words}") and height == 2:
                    yield template.replace(" {words}", "")


def _signed(words: str, shapes: Sequence[str]) -> Iterator[str]:
    """Yield the templates of words that have their speaker below them, as a quotation has."""
    above = f"{words[0]}{{words}}{_QUOTES[words[0]]}" if words[0] in _QUOTES else "{words}"
    return (f"{above}\n{shape}" for shape in shapes if "{name}" in shape and "{words}" not in shape)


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
    yield from _endings([part for part in _BREAK.split(whole[-120:]) if part], whole)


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
        if "{time}" not in template or (template.count("{") == 1 and template.rstrip().endswith(":")):
            yield from _openings(rest, f"{template}{gap}{{time}}", complete)
        return
    text = part.strip()
    if "{name}" not in template:
        if names.could_be_name(names.sender(text)):
            yield from _openings(rest, f"{template}{gap}{{name}}", complete)
        if "{time}" in template and len(words := text.split(maxsplit=2)) > 2 and words[1][0].isupper():
            yield f"{_tidy(template)} {{name}} {{words}}"
    if _may_be_left_out(text, parts, template):
        yield from _openings(rest, f"{template}{gap}{{any}}", complete)
    elif rest and _may_be_a_key(text, rest[0], template):
        space = " " if rest[0][0] == "\1" else ""
        yield from _openings(rest, f"{template}{gap}{text}{space}", complete)


def _may_be_left_out(text: str, parts: Sequence[str], template: str) -> bool:
    """Return whether a part is a row's number, a name that is doubled, or a tag after the name and time."""
    tag = "{name}" in template and "{time}" in template and template.rstrip().endswith(("[", "("))
    doubled = not template and text in parts[2:3]
    return (tag and not text.startswith("to ")) or doubled or (text.isdecimal() and len(parts) > 1)


def _may_be_a_key(text: str, following: str, template: str) -> bool:
    """Return whether a part may be the same in every head, as in "At 0:05" or "Speaker: Ana"."""
    labels = following.lstrip("*_").startswith((":", "：")) and "{name}" not in template
    return len(text) < 16 and (labels or following[0] in "\1=")


def _with_words(template: str, words: str) -> Iterator[str]:
    """Yield the template that ends with these words. An opening bracket belongs to the words."""
    head = template.rstrip(' ([{<"“「【«@')
    if head.endswith((" *", " **")):
        head = head.rstrip("* ")
    opened = template[len(head) :].strip()
    if not head.endswith("{name}") or (template.endswith("  ") and words[0] != "\1"):
        ending = re.search(r" ?[\[(<{#]\x01\x02*+[\])>}#]$| [-–—|@] \x01\x02*+$", words[-60:])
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
                    opening = re.match(rf"[\[(]?{stamps.MASK}[\])]? ", row)
                    timed = re.sub(stamps.MASK, "{time}", opening[0]) if opening else ""
                    yield f"{timed}{quote}{{words}}{parts[at]}{ending}"


def _tidy(template: str) -> str:
    """Return a template without Markdown's emphasis, unless nothing else marks the name."""
    plain = _EMPHASIS.sub("", template)
    if plain.strip(" ") == "{name}" and "**" in template:
        return "**{name}**"
    plain = re.sub(r"\s{0,40}\t\s{0,40}| {2,40}", "\t", plain.replace("：", ":")).strip(" ")
    # Beside a time or a mark, the width of a gap says nothing.
    return re.sub(r"(?<!\{name\})\t|\t(?=\{time\}|[^{])", " ", plain).strip(" ")
