"""The message in a run's thread that says which credentials were masked, so that they can be rotated."""

from sqlalchemy import bindparam, select

from agents.records.meeting import Meeting
from agents.records.transcript import Masked, Transcript
from agents.text import counted
from agents.text.credentials import MASK
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.parts import Part, Parts
from bot.store.tables import TranscriptRow

LISTED = 10

# Nearly every transcript ends by saying that nothing was masked, and then it need not be fetched or parsed.
_TRANSCRIPT_UNLESS_CLEAN = select(TranscriptRow.body).where(
    TranscriptRow.run_id == bindparam("run"), ~TranscriptRow.body.endswith('"masked":[]}')
)


def masked_notice(run: Run) -> Parts:
    if not (found := _masked_in(run)):
        return {}
    lead = f"🔑 Rotate {counted(len(found), 'credential')} that I found in this."
    lines = [*map(str, found[:LISTED]), *([f"and {len(found) - LISTED} more"] if found[LISTED:] else [])]
    person = [b.user(run.row.started_by), b.words(" ")] if run.row.by_a_person else []
    why = f"I show and send only {MASK} instead, but whoever can open the original can still read it."
    parts = (
        b.paragraph(*person, b.words(lead, "bold")),
        b.bullets([b.paragraph(b.words(line)) for line in lines]),
        b.paragraph(b.words(why)),
    )
    return {"credentials": Part(b.Message(lead, [b.rich(*parts)]))}


def _masked_in(run: Run) -> list[Masked]:
    subject, body = run.read(run.subject), run.session.scalar(_TRANSCRIPT_UNLESS_CLEAN, {"run": run.row.id})
    in_transcript = Transcript.model_validate_json(body).masked if body else None
    return [*(subject.masked if isinstance(subject, Meeting) else ()), *(in_transcript or ())]
