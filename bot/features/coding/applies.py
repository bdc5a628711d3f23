"""Finds what the team has settled that bears on a coding task, with no model call."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Annotated

from pydantic import BaseModel, Field

from agents.base import Failure
from agents.interfaces.lookup import Arguments, SearchRecord
from agents.interfaces.lookup_results import Document, Summary
from agents.interfaces.memory import Entry
from agents.records.adr import Adr
from agents.records.item import Item
from agents.reports.bearing import FILES_SOUGHT, KINDS, SOUGHT_LENGTH, in_words, nearest_in_force
from agents.tools import Misuse
from bot.queries.built_files import BuiltFiles
from bot.queries.lookup.project_view import ProjectView, within
from bot.service import Service
from bot.store.search import FAINT

MOST_RECORDS = 20
MOST_FILES = 100
SOME = "These are the likeliest matches, and some may not apply. list_records lists all that is in force."
BEHIND = "Some records or documents are not indexed yet, so one that applies may be missing."

_BINDING = (Adr.kind, *(kind.kind for kind in KINDS))
"""Approved minutes and plans are in force too, but they tell of options that nobody has to follow."""

Tie = tuple[Entry[Item], str]


class WhatApplies(Arguments, frozen=True):
    """Find the decisions, requirements and ADRs in force that bear on a task or on some files. Call it
    before you design or change anything. If your work would go against one, say so, or use propose_decision.
    """

    task: str = Field("", description="What you are about to do, in a sentence or two.")
    files: tuple[Annotated[str, Field(min_length=1, max_length=500)], ...] = Field(
        (), max_length=MOST_FILES, description="The files that you will change, from the repository's root."
    )
    project: str = Field("", description="A project's name, to leave out the viewer's other projects.")


class Bearing(BaseModel, frozen=True):
    record: Summary
    because: tuple[str, ...]
    """How it was found."""


class Applies(BaseModel, frozen=True):
    records: tuple[Bearing, ...]
    """Those that are tied to the files come first."""
    documents: tuple[Document, ...]
    """Paragraphs of the team's own ADRs and other documents that still stand."""
    notes: tuple[str, ...]


def what_applies(service: Service, asked: WhatApplies) -> Applies:
    paths = [path for file in asked.files for path in _paths_meant(file)]
    sought = [asked.task.strip()[:SOUGHT_LENGTH], *map(in_words, asked.files[:FILES_SOUGHT])]
    if not (sought := [text for text in sought if text]) and not paths:
        raise Misuse("Give a task, some files, or both.")
    query = " ".join(sought or paths)[:SOUGHT_LENGTH]
    matches = service.lookup.search(SearchRecord(query=query, project=asked.project))
    tied: list[tuple[Summary, str]] = []
    near, unsearched = [], matches.exact_only
    for project in within(service.projects, asked.project):
        ties = list(_ties(project, paths))
        summaries = {one.id: one for one in project.summaries([entry for entry, _ in ties])}
        tied += [(summaries[entry.id], why) for entry, why in ties]
        try:
            near.append(project.summaries(nearest_in_force(project.memory, sought, FAINT)[:MOST_RECORDS]))
        except Failure as failure:
            unsearched = str(failure)
    in_turns = (one for turn in zip_longest(matches.records, matches.related, *near) for one in turn if one)
    found = [*tied, *((one, "close in words or meaning") for one in in_turns)]
    exact_only = (
        unsearched and f"Only exact words were matched, so one that applies may be missing. {unsearched}"
    )
    return Applies(
        records=_in_force(found)[:MOST_RECORDS],
        documents=tuple(one for one in matches.documents if not one.marks),
        notes=tuple(filter(None, (exact_only, BEHIND * matches.behind, SOME))),
    )


def _paths_meant(file: str) -> list[str]:
    """Return a file's path in its repository. An absolute one might have the root at any depth."""
    parts = [part for part in re.split(r"[/\\]", file) if part not in ("", ".")]
    absolute = re.match(r"[/\\~]|[A-Za-z]:", file)
    return ["/".join(parts[start:]) for start in range(len(parts) if absolute else 1)]


def _ties(project: ProjectView, paths: Sequence[str]) -> Iterator[Tie]:
    """Yield the records that tests, merges and tickets tie to the files. Guests learn nothing of the code."""
    for repository in project.project.repositories if paths and project.documents.shown else ():
        files = BuiltFiles(project.engine.database, project.memory, project.project, repository)
        for linked in files.linked_tests(paths):
            yield linked.requirement, f"{linked.test} in {repository} is its test"
        for entry in files.built_in(paths, MOST_RECORDS // 2):
            yield entry, f"a pull request that was merged for it changed one of the files in {repository}"
        for entry in files.planned_in(paths, MOST_RECORDS // 2):
            yield entry, f"its ticket names one of the files in {repository}"


def _in_force(found: Sequence[tuple[Summary, str]]) -> tuple[Bearing, ...]:
    """Return once each the records that are in force, with all the ways in which they were found."""
    first = {one.id: one for one, _ in found if one.status == "in force" and one.kind in _BINDING}
    return tuple(
        Bearing(record=record, because=tuple(dict.fromkeys(why for one, why in found if one.id == id)))
        for id, record in first.items()
    )
