"""The message in a run's thread that says which credentials were masked, so that they can be rotated."""

from collections.abc import Iterator

from agents.records.meeting import Meeting
from agents.text import counted
from agents.text.credentials import MASK
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.parts import Part

LISTED = 10


def masked_notice(run: Run) -> Iterator[tuple[str, Part]]:
    subject, transcript = run.read(run.subject), run.transcript()
    found = [
        *(subject.masked if isinstance(subject, Meeting) else ()),
        *(transcript.masked or () if transcript else ()),
    ]
    if not found:
        return
    lead = f"🔑 Rotate {counted(len(found), 'credential')} that I found in this."
    lines = [*map(str, found[:LISTED]), *([f"and {len(found) - LISTED} more"] if found[LISTED:] else [])]
    person = [b.user(run.row.started_by), b.words(" ")] if run.row.by_a_person else []
    why = f"I show and send only {MASK} instead, but whoever can open the original can still read it."
    parts = (
        b.paragraph(*person, b.words(lead, "bold")),
        b.bullets([b.paragraph(b.words(line)) for line in lines]),
        b.paragraph(b.words(why)),
    )
    yield "credentials", Part(b.Message(lead, [b.rich(*parts)]))
