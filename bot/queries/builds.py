"""Lists the merged pull requests and the tests that were built on a decision or a requirement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.code.followed_tests import NamedTest
from agents.interfaces.memory import Entry
from agents.records import Cite, Fact, Record, Section
from agents.records.requirement import Requirement
from agents.text import clipped, counted
from agents.text.credentials import masked
from bot.engine.core import Engine
from bot.store.links import LinkGraph
from bot.store.tables import Basis, BuildRow, LinkedTestRow, TeamPullRow

MOST_LISTED = 10
BASES: dict[Basis, str] = {
    "shipped": "shipped from it",
    "named": "names it or its ticket",
    "adr": "names its ADR",
    "review": "its review found that it carries this out",
}


@dataclass(frozen=True)
class Built:
    pulls: Sequence[tuple[TeamPullRow, Basis]] = ()
    """The latest first."""
    tests: Sequence[LinkedTestRow] = ()
    """Those that are still there first."""

    @property
    def tally(self) -> str:
        pulls = counted(len(self.pulls), "merged pull request")
        left = sum(not one.removed_by for one in self.tests)
        return f"{pulls} and {counted(left, 'test')}" if left else pulls

    def sections(self, for_guests: bool) -> list[Section]:
        """Return the lists that have anything in them. Guests get none of the repository's words."""
        pulls = [_pull_line(pull, basis, for_guests) for pull, basis in self.pulls]
        tests = [] if for_guests else [_test_line(one) for one in self.tests]
        return [
            Section(title=title, facts=tuple(facts[:MOST_LISTED]), more=len(facts[MOST_LISTED:]))
            for title, facts in (("Merged pull requests", pulls), ("Tests", tests))
            if facts
        ]


def built_sections(engine: Engine, channel: str, entry: Entry[Record]) -> list[Section]:
    """Return the lists for a record that the channel may see.

    A requirement has only its tests, as its pull requests are stages of its chain.
    """
    with engine.database.read() as session:
        built = built_for(LinkGraph(session), session, entry.id)
    if isinstance(entry.record, Requirement):
        built = replace(built, pulls=())
    return built.sections(engine.frontend.has_guests(channel)) if built.pulls or built.tests else []


def built_for(graph: LinkGraph, session: Session, name: str) -> Built:
    """Return what was built on a record, or on one whose `present_form` it is. The caller checks who asks."""
    names = _earlier_forms(graph, name)
    its_pull = (TeamPullRow.repo == BuildRow.repo) & (TeamPullRow.number == BuildRow.number)
    query = select(TeamPullRow, BuildRow.basis).join(BuildRow, its_pull).where(BuildRow.record.in_(names))
    rows = session.execute(query.order_by(TeamPullRow.ended_at.desc(), TeamPullRow.number.desc()))
    if not (pulls := {pull.key: (pull, basis) for pull, basis in rows}):
        return Built()
    # A test that was deleted and written again has two rows, and the later one holds.
    stored = session.scalars(
        select(LinkedTestRow).where(LinkedTestRow.record.in_(names)).order_by(LinkedTestRow.id)
    )
    tests = {(one.repo, one.path, one.name): one for one in stored}
    return Built(list(pulls.values()), sorted(tests.values(), key=lambda one: bool(one.removed_by)))


def present_form(graph: LinkGraph, name: str) -> str:
    """Return the record that has revised this one or says the same in its place, which is often itself.

    One that contradicts it takes over nothing.
    """
    passed = {name}
    while later := next(
        (one for one, is_later in _forms(graph, name) if is_later and one not in passed), None
    ):
        passed.add(name := later)
    return name


def _earlier_forms(graph: LinkGraph, name: str) -> list[str]:
    found = [name]
    for one in found:
        found += [other for other, is_later in _forms(graph, one) if not (is_later or other in found)]
    return found


def _forms(graph: LinkGraph, name: str) -> list[tuple[str, bool]]:
    """Return the records that revise or repeat it, or that it does, each with whether that one stands for it.

    A withdrawn record's link to the repeat that took its place is out of force, and counts.
    """
    return [
        (link.other_than(name), (link.source == name) == (link.relation == "repeats"))
        for link in graph.links(name)
        if link.relation == "repeats" or (link.relation == "revises" and link.live)
    ]


def _pull_line(pull: TeamPullRow, basis: Basis, for_guests: bool) -> Fact:
    title = f" {clipped(pull.title, 80)}" if pull.title and not for_guests else ""
    return Cite(id=pull.key, label=pull.key, url=pull.url), f"{title} ({BASES[basis]})"


def _test_line(row: LinkedTestRow) -> Fact:
    test = masked(clipped(str(NamedTest(row.path, row.name)), 150))
    return (f"{test} (deleted by #{row.removed_by})" if row.removed_by else test,)
