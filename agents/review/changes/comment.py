"""Renders a verdict as the Markdown comment on its pull request."""

from collections.abc import Iterator
from itertools import accumulate

from agents.records.verdict import Part, Point, Verdict
from agents.text import clipped, counted
from agents.text.credentials import masked
from agents.text.markdown import literal, with_code

ROOM = 60_000
"""The most bytes, of the 65,536 characters that GitHub takes."""
LINE = 1_300
WITHHELD = (
    "This repository is public, so what was written after reading the team's own records is only in Slack."
)
FOOT = "Written by Countersign's agents, which read the change and ran none of it. Reject a finding in Slack."


def comment(verdict: Verdict, public: bool) -> str:
    """Render a verdict as a comment.

    `public` keeps out meeting text, and whatever a model wrote after reading any.
    """

    def shown(part: Part) -> bool:
        return not (public and (verdict.told or part.reads_records))

    opening = [f"### {_text(verdict.headline)}", "", f"At commit {verdict.commit[:7]}, and no later one.", ""]
    if ticket := list(_ticket(verdict, public)):
        opening += [*ticket, ""]
    opening += [line for part in verdict.parts for line in _part(part, shown(part), public)]
    found = [(point, part) for part in verdict.parts for point in part.points]
    found.sort(key=lambda pair: not pair[0].blocks)
    points = [_point(point, part, shown(part)) for point, part in found]
    kept = _fitting([*opening, *(["", "#### Findings", ""] if points else []), *points])
    cut = len(opening) + 3 * bool(points) + len(points) - len(kept)
    withheld = any(not shown(part) and (part.summary or part.points or part.asides) for part in verdict.parts)
    closing = [
        *[f"{counted(cut, 'more line does', 'more lines do')} not fit here. All of it is in Slack."]
        * bool(cut),
        *[WITHHELD] * withheld,
        f"<sub>{FOOT}</sub>",
    ]
    return "\n\n".join(["\n".join(kept), *closing])


def _ticket(verdict: Verdict, public: bool) -> Iterator[str]:
    if verdict.chain:
        yield f"- **Chain:** {_text(' → '.join(verdict.chain))}"
    if not (public and verdict.told):
        facts = {"Asks for": verdict.words, "Why the reviewer says so": verdict.meets_because}
        yield from (f"- **{label}:** {_text(words)}" for label, words in facts.items() if words)
    yield from (f"- **Gap:** {_text(gap)}" for gap in verdict.gaps)


def _part(part: Part, shown: bool, public: bool) -> Iterator[str]:
    # A cause may name a host, a budget or a model's own words.
    said = ("" if public else part.cause, part.summary if shown else "")
    yield " ".join(filter(None, (f"- **{_text(part.title)}:** {part.tally}.", *map(_prose, said))))
    if shown or part.warns_by_code:
        yield from (f"  - ⚠️ {_text(warning)}" for warning in part.left_out)
    for aside in part.asides if shown else ():
        yield f"  - {aside.id} ({aside.standing}): {_text(aside.text)}"
        yield from (f"    - {_text(detail)}" for detail in aside.details)


def _point(point: Point, part: Part, shown: bool) -> str:
    where = f" at {_text(point.where)}" if point.where and (shown or not part.reads_records) else ""
    said = f": {_prose(point.text)}" if shown else ""
    return f"- **{'Blocker' if point.blocks else 'Nit'}**{where} ({_text(part.title)}, {point.id}){said}"


def _text(words: str) -> str:
    return literal(clipped(masked(words), LINE))


def _prose(words: str) -> str:
    return with_code(clipped(masked(words), LINE))


def _fitting(lines: list[str]) -> list[str]:
    sizes = accumulate(len(line.encode(errors="replace")) + 1 for line in lines)
    return lines[: sum(size <= ROOM for size in sizes)]
