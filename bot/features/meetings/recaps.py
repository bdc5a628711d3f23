"""Says which meeting a run is about, and whether it is reviewed in a recap."""

from agents.records.meeting import Meeting
from bot.engine.run import Run


def meeting_of(run: Run) -> Meeting:
    meeting = run.read(run.subject)
    assert isinstance(meeting, Meeting)
    return meeting


def has_recap(run: Run) -> bool:
    """Return whether the run is a whole meeting's, and its thread was not posted as a card for each item."""
    return run.subject.kind == Meeting.kind and not (run.manual or run.row.before_recaps)
