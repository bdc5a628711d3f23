"""The offer to bring a branch up to date with its base, and the merge that does so."""

from agents.code.diffs import Conflict
from agents.records import Card, Record, Weight
from agents.records.commit import Commit
from agents.text import clipped


class BaseMoved(Record, frozen=True):
    """A pushed branch is behind its base. Approving this merges the base in, as it then is.

    It names no commit of the base, so that it stays the same while others merge their work.
    """

    kind = "moved base"
    prefix = "UPD"
    plural = "Updates from the base branch"
    approve_label = "Bring up to date"

    weight: Weight | None = "minor"
    base: str
    conflicts: tuple[str, ...] = ()
    obstacle: str = ""
    """Why only a person can do it."""

    @property
    def status(self) -> str:
        return f"The branch {'conflicts with' if self.conflicts else 'is behind'} {self.base}."

    def card(self) -> Card:
        how = "conflicts with the branch" if self.conflicts else "merges cleanly"
        facts = (("Conflicts", clipped(", ".join(self.conflicts), 500)),) if self.conflicts else ()
        return Card(f"{self.base} has moved, and {how}. {self.obstacle}".strip(), facts=facts)


class Merge(Commit, frozen=True):
    """A merge of the base into the branch. One with conflicts is never pushed: its resolution is."""

    kind = "merge"
    prefix = "MRG"
    plural = "Merges"

    tested: str = ""
    conflicts: tuple[Conflict, ...] = ()
    reviewed_as: str = ""
    """The reviewed commit whose own diff it still has, if there is one."""
    moved: tuple[str, ...] = ()
    """The new paths of planned files, where the base has moved them."""

    def card(self) -> Card:
        if self.conflicts:
            paths = clipped(", ".join(conflict.path for conflict in self.conflicts), 500)
            fact = ("Conflicts for the implementer", paths)
        elif self.reviewed_as:
            fact = ("Review", f"The branch's own changes are still those reviewed at {self.reviewed_as[:7]}.")
        else:
            fact = ("Review", "The branch's own changes are not what was reviewed, so they are read again.")
        merged = (self.change.merges.commit[:7],) if self.change.merges else ()
        return Card(self.change.message, labels=merged, facts=(fact,))
