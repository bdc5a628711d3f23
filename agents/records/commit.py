"""The commits that the implementer makes."""

from agents.code.diffs import Change
from agents.records import Card, Record
from agents.text import clipped


class Commit(Record, frozen=True):
    kind = "commit"
    prefix = "COM"
    plural = "Commits"
    on_reject = "stop"

    change: Change
    files: tuple[str, ...]
    tested: str
    """What ran before it was made, and how that went."""
    note: str = ""
    """What the implementer wants a reader to know."""
    left_out: tuple[str, ...] = ()
    """The files that changed along the way, and that the implementer did not name."""
    allowed: tuple[str, ...] = ()
    """The fingerprints of changes to the dependencies that a person approved, and of `locks`."""
    locks: tuple[str, ...] = ()
    """The lock files that set-up wrote, to match the approved manifests."""

    def card(self) -> Card:
        facts = {
            "Files": ", ".join(self.files),
            "Left out": ", ".join(self.left_out),
            "Tests": self.tested,
            "Implementer's note": self.note,
        }
        shown = tuple((label, clipped(value, 500)) for label, value in facts.items() if value)
        return Card(self.change.message, facts=shown)


class NoCommit(Record, frozen=True):
    """The implementer finished without changing anything. Its warning goes on to the pull request."""

    kind = "no commit"
    prefix = "UNC"
    plural = "Left as it was"
    on_reject = "repeat"

    def card(self) -> Card:
        return Card("No commit was made.")
