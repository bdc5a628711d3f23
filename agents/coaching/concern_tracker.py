"""Names a coach meeting's concerns, and matches them to the other coach meetings'. Code does the counting."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from agents.base import Agent, Context
from agents.interfaces.activity import Activity
from agents.interfaces.memory import Memory
from agents.meetings.claims import Claim, grounded
from agents.meetings.earlier_items import MAX_QUOTE
from agents.meetings.material import background, numbered
from agents.records.concerns import Concern, OtherMention, Worry
from agents.records.meeting import Meeting
from agents.records.transcript import credited
from agents.reports.concerns import Occurrence, histories, once_a_meeting
from agents.text import clipped
from agents.text.markdown import flat

LOOK_BACK = 100
"""How many of the channel's latest coach meetings are read."""
MOST = 100
"""The most known concerns in one request.

Beyond that, those that have been quiet the longest are left out.
"""
WORDINGS = 3
MAX_TEXT = 300
TO_A_CARD = 10


class Raised(Claim):
    same_as: list[int] = Field(description="The numbers of the known concerns that this is. Often empty.")


class ConcernsReply(BaseModel):
    concerns: list[Raised]


class ConcernTracker(Agent[Meeting, Concern]):
    name = "concern_tracker"
    group = "coaching"
    title = "Concerns"
    produces = (Concern,)
    tier = "standard"
    reply = ConcernsReply
    optional = True

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Concern]:
        known = _known(ctx)
        ruled_on = {
            one.text for card in ctx.step.reviewed if isinstance(card, Concern) for one in card.worries
        }
        material = background(ctx) | {"reviewed": sorted(map(flat, ruled_on))}
        reply = ctx.ask(
            ConcernsReply, transcript=numbered(ctx.run.transcript.lines), known=_listed(known), **material
        )
        drafts = {one.worries[0].text: one for one in (_draft(claim, known, ctx) for claim in reply.concerns)}
        concerns = [draft for text, draft in drafts.items() if text not in ruled_on]
        new = [one for one in concerns if not (one.echoes or one.set_aside)]
        return [
            *sorted((one for one in concerns if one not in new), key=lambda one: -len(one.echoes)),
            *(_together(new[start : start + TO_A_CARD]) for start in range(0, len(new), TO_A_CARD)),
        ]


def _known(ctx: Context) -> list[list[Occurrence]]:
    """Return the history of each known concern.

    Later meetings count too, as this one may be uploaded late.
    """
    ctx.use(Memory).take_turn(ConcernTracker.name)
    others = [one for one, _ in ctx.use(Activity).meetings(LOOK_BACK, "coach") if one.id != ctx.run.origin.id]
    return histories(others, ctx.use(Memory))[-MOST:]


def _listed(known: Sequence[Sequence[Occurrence]]) -> str:
    rows = []
    for number, history in enumerate(known, 1):
        *earlier, last = history
        wordings = [text for text in dict.fromkeys(one.text for one in earlier) if text != last.text]
        rows.append(f"Concern {number}: {flat(last.text)}")
        rows.append(f"  > {credited(last.said, '?')}: {flat(clipped(last.said.quote, MAX_QUOTE))}")
        rows += [f"  Also put as: {flat(text)}" for text in wordings[:WORDINGS]]
    return "\n".join(rows)


def _draft(claim: Raised, known: Sequence[Sequence[Occurrence]], ctx: Context) -> Concern:
    fields = grounded(claim, ctx.run.transcript)
    same = [one for number, history in enumerate(known, 1) if number in claim.same_as for one in history]
    said = next(iter(fields["evidence"]), None)
    worry = Worry(text=clipped(fields["text"], MAX_TEXT), said=said, same_as=tuple(one.id for one in same))
    echoes = (
        OtherMention(meeting=one.meeting.id, held=one.meeting.date, said=one.said)
        for one in once_a_meeting(same)
    )
    return Concern(
        worries=(worry,),
        echoes=tuple(echoes),
        evidence=fields["evidence"],
        warnings=fields["warnings"],
        set_aside=fields["set_aside"],
    )


def _together(concerns: Sequence[Concern]) -> Concern:
    if len(concerns) == 1:
        return concerns[0]
    return Concern(
        worries=tuple(one.worries[0] for one in concerns),
        evidence=tuple(dict.fromkeys(one.evidence[0] for one in concerns)),
        warnings=tuple(
            f"“{clipped(one.worries[0].text, 40)}”: {warning}" for one in concerns for warning in one.warnings
        )[:TO_A_CARD],
    )


concern_tracker = ConcernTracker()
