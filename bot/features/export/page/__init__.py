"""Draws the chains as one HTML page that loads nothing. Its script only filters, so it reads without one."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template
from typing import TextIO, get_args

from agents.reports.gaps import GapKind, utc_today
from agents.reports.lines import STAGES
from agents.text import clipped, counted, day
from bot.features.export.chains import Box, Chain, Chains, Column

COLUMNS: tuple[Column, ...] = get_args(Column)
ANY_GAP, NO_GAP = "any gap", "no gap"


def write_page(found: Chains, out: TextIO) -> None:
    page, style, script = (
        files(__name__).joinpath(f"page.{end}").read_text("utf-8") for end in ("html", "css", "js")
    )
    chains = found.chains
    out.write(
        Template(page).substitute(
            style=style,
            script=script,
            policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; "
            f"style-src {_source(style)}; script-src {_source(script)}",
            title=escape(", ".join(found.projects)),
            about=f"What stood approved on {day(utc_today())}, and what came of it."
            + " Older meetings are left out, but the CSV and the JSON have them." * (not found.whole),
            totals="".join(_totals(chains)),
            filters="".join(_filters(chains)),
            count=counted(len(chains), "chain"),
            columns="".join(f"<span>{column}</span>" for column in COLUMNS),
            meetings="".join(_meetings(chains, name_projects=len(found.projects) > 1))
            or '<p class="nothing">No requirement or decision is approved yet.</p>',
        )
    )


def _source(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _totals(chains: Sequence[Chain]) -> Iterator[str]:
    """Yield how many of the chains reach each column, as a number and a bar."""
    reached = Counter(
        column for chain in chains for column in {box.column for box in chain.boxes if not box.gap}
    )
    totals = [(column, reached[column], "") for column in COLUMNS]
    for label, count, kind in (*totals, ("With a gap", sum(bool(chain.gaps) for chain in chains), "gaps")):
        bar = f'<meter value="{count}" max="{len(chains) or 1}" aria-hidden="true"></meter>'
        yield f'<li class="{kind}"><b>{count:,}</b><span>{label}</span>{bar}</li>'


def _facets(chain: Chain) -> dict[str, list[str]]:
    """Return the values by which each filter finds the chain."""
    head, gaps = chain.head, [gap.value for gap in chain.gaps]
    return {
        "gap": [ANY_GAP, *gaps] if gaps else [NO_GAP],
        "progress": [chain.progress] if chain.progress else [],
        "kind": [head.kind],
        "priority": [head.priority] if head.priority else [],
        "meeting": [head.meeting.id],
    }


def _filters(chains: Sequence[Chain]) -> Iterator[str]:
    counts = Counter(
        (facet, value)
        for chain in chains
        for facet, values in _facets(chain).items()
        for value in set(values)
    )
    meetings = {one.head.meeting.id: one.head.meeting for one in chains}
    choices: dict[str, Iterable[str]] = {
        "gap": (ANY_GAP, NO_GAP, *(kind.value for kind in GapKind)),
        "progress": STAGES,
        "kind": sorted({chain.head.kind for chain in chains}),
        "priority": sorted({chain.head.priority or "" for chain in chains}),
        "meeting": meetings,
    }
    labels = {name: f"{clipped(one.title, 40)}, {day(one.date)}" for name, one in meetings.items()}
    for facet, values in choices.items():
        options = "".join(
            f'<option value="{escape(value)}">{escape(labels.get(value, value))} ({count:,})</option>'
            for value in values
            if (count := counts[facet, value])
        )
        if options:
            unset = f'<option value="">{facet.capitalize()}</option>'
            yield f'<select name="{facet}" aria-label="{facet.capitalize()}">{unset}{options}</select>'


def _meetings(chains: Sequence[Chain], name_projects: bool) -> Iterator[str]:
    for _, group in groupby(chains, lambda chain: chain.head.meeting.id):
        theirs = list(group)
        head, meeting = theirs[0].head, theirs[0].head.meeting
        about = " · ".join((*[head.project] * name_projects, day(meeting.date), meeting.id))
        heading = f"<h2><bdi>{escape(meeting.title)}</bdi> <small>{escape(about)}</small></h2>"
        yield f"<section>{heading}{''.join(map(_chain, theirs))}</section>\n"


def _chain(chain: Chain) -> str:
    facets = "".join(f' data-{name}="{escape("|".join(values))}"' for name, values in _facets(chain).items())
    filled = [
        position for position, one in enumerate(COLUMNS) if any(box.column == one for box in chain.boxes)
    ]
    cells = []
    for position in range(filled[0], filled[-1] + 1):
        boxes = [box for box in chain.boxes if box.column == COLUMNS[position]]
        state = "passed" if not boxes else "missing" if all(box.gap for box in boxes) else "reached"
        attributes = f'class="step at{position} {state}" data-column="{COLUMNS[position]}"'
        cells.append(f"<div {attributes}>{''.join(map(_box, boxes))}</div>")
    return f'<article id="{escape(chain.head.id)}"{facets}>{"".join(cells)}</article>\n'


def _box(box: Box) -> str:
    name = escape(box.name)
    if box.url and box.url.startswith(("https://", "http://")):
        name = f'<a href="{escape(box.url)}">{name}</a>'
    tags = "".join(f' <span class="tag">{escape(tag)}</span>' for tag in box.tags)
    parts = (
        f"<h3>{name}{tags}</h3> " * bool(name),
        f'<p dir="auto">{escape(box.text)}</p> ' * bool(box.text),
        f"<small>{escape(box.note)}</small> " * bool(box.note),
    )
    return f'<div class="{"box gap" if box.gap else "box"}">{"".join(parts)}</div>'
