"""Finds the tests of requirements that a change deletes, skips or weakens."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agents.code.diffs import FileDiff
from agents.code.followed_tests import DOUBTFUL, follow_tests
from agents.code.listing import named
from agents.code.weakening import parse_tests
from agents.interfaces.builds import LinkedTest
from agents.interfaces.memory import Entry
from agents.records.item import Item


@dataclass(frozen=True)
class HarmedTests:
    """One requirement's tests in one file, which have all been harmed in the same way."""

    requirement: Entry[Item]
    path: str
    line: int
    harm: str
    names: Sequence[str]

    @property
    def certain(self) -> bool:
        return self.harm not in DOUBTFUL

    @property
    def loss(self) -> str:
        """The start of a sentence that ends with the requirement: "Deleted: test_total, a test"."""
        return f"{self.harm.capitalize()}: {named(self.names)}, {'tests' if self.names[1:] else 'a test'}"


def harmed_tests(diff: Sequence[FileDiff], linked: Sequence[LinkedTest]) -> list[HarmedTests]:
    """Return those of the linked tests that the change harms, the certain ones first."""
    fates = follow_tests(parse_tests(diff)).fates if linked else {}
    groups: defaultdict[tuple[str, str, str], list[LinkedTest]] = defaultdict(list)
    for link in linked:
        if (fate := fates.get(link.test)) and fate.harm:
            groups[link.requirement.id, (fate.now or link.test).path, fate.harm].append(link)
    found = [
        HarmedTests(
            links[0].requirement,
            path,
            min(fates[link.test].line for link in links),
            harm,
            [link.test.name or link.test.path for link in links],
        )
        for (_, path, harm), links in groups.items()
    ]
    return sorted(found, key=lambda one: not one.certain)
