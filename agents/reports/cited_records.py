"""Cites a decision or a requirement in a finding, with the people who stand behind it."""

from agents.interfaces.memory import Entry, Memory
from agents.records.findings import Finding
from agents.records.item import Item
from agents.records.requirement import Requirement
from agents.text import clipped, day
from agents.text.credentials import masked


def people_behind(entry: Entry[Item], memory: Memory) -> str:
    """Return "asked for by Ana on Wed 4 Mar 2026, approved by Bo"."""
    assert entry.approval
    speaker = next((said.speaker for said in entry.record.evidence if said.speaker), None)
    added_by = None if entry.provenance.agent else entry.provenance.editor
    person = speaker or (added_by and memory.name_of(added_by))
    verb = "asked for" if isinstance(entry.record, Requirement) else "said"
    by = f" by {clipped(person, 60)}" if person else ""
    how = "in the notes of a meeting" if entry.record.rests_on_notes else f"{verb}{by}"
    return f"{how} on {day(entry.date)}, approved by {clipped(memory.name_of(entry.approval.by), 60)}"


def citation(entry: Entry[Item], memory: Memory) -> str:
    return f"{entry.id} ({people_behind(entry, memory)}): “{masked(clipped(entry.record.text, 400))}”"


def resting_on(entry: Entry[Item], finding: Finding) -> Finding:
    """Return the finding such that it lapses when the record is withdrawn, revised or replaced."""
    stands = not (entry.edited or entry.stale)  # If not, the finding would lapse at once.
    return finding.model_copy(update={"cites": entry.id, "built_on": (entry.ref,) if stands else ()})
