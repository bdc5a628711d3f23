"""Checks each draft against the lines that it cites."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from agents.base import Checker, Context
from agents.meetings.material import background, in_order, listed, numbered
from agents.records import Card, Note, Ref, Saved
from agents.records.item import Item
from agents.records.minutes import Action, Decision
from agents.records.requirement import Requirement
from agents.requirements.excerpts import excerpts
from agents.text import clipped

SHARE = 0.51
"""The share of the transcript that it reads.

The two drafters have each read all of it, and the whole route is held to 3.2 times.
"""
LEAST = 10_000

Verdict = Literal["agreed", "only proposed", "unsupported", "dropped later", "already done", "housekeeping"]


class Support(Note, frozen=True):
    kind = "support"

    verdict: Verdict | Literal["repeat", "not checked"]
    reason: str = ""
    survivor: str | None = None
    """For a repeat, the id of the draft that keeps the point."""

    @property
    def finding(self) -> str:
        return self.verdict

    def card(self) -> Card:
        # Any other verdict is already on the draft's card, as a warning or as why it was set aside.
        return Card(_explained(self.verdict, self.reason), labels=("agreed",) * (self.verdict == "agreed"))


class Judgement(BaseModel):
    draft: int
    reason: str
    verdict: Verdict
    repeats: int = Field(description="The number of a better draft of the same point, or 0.")
    part_of: int = Field(description="The number of the draft that this is a detail or a step of, or 0.")


class EvidenceReply(BaseModel):
    judgements: list[Judgement]


class EvidenceChecker(Checker[Item, Support]):
    name = "evidence_checker"
    group = "requirements"
    title = "Evidence"
    produces = (Support,)
    checks = (Requirement, Decision, Action)
    tier = "standard"
    reply = EvidenceReply

    def run(self, subject: Sequence[Saved[Item]], ctx: Context) -> Sequence[Support]:
        drafts = in_order(subject)
        lines = excerpts(ctx.run.transcript, drafts, SHARE, LEAST)
        reply = ctx.ask(EvidenceReply, transcript=numbered(lines), drafts=listed(drafts), **background(ctx))
        refs = {number: draft.ref for number, draft in enumerate(drafts, 1)}
        # If a draft is judged twice, the doubt stands.
        ranked = sorted(reply.judgements, key=lambda judgement: judgement.verdict != "agreed")
        judged = {judgement.draft: judgement for judgement in ranked if judgement.draft in refs}
        notes = {number: _note(ref, judged.get(number)) for number, ref in refs.items()}
        key = {number for number, draft in enumerate(drafts, 1) if draft.record.weight != "minor"}
        _merge(notes, judged, key)
        return list(notes.values())


def _merge(notes: dict[int, Support], judged: Mapping[int, Judgement], key: set[int]) -> None:
    """Leave each point to one draft. A repeat is set aside, and a slice, which adds something, is minor.

    The draft that carries the point is key if any of them was. All three arguments go by the draft's number.
    """
    merged: set[int] = set()
    for number, judgement in sorted(judged.items(), reverse=True):
        main = judgement.repeats or judgement.part_of
        # The main draft must keep its place, so that two cannot cancel each other.
        if main not in notes.keys() - merged - {number} or notes[main].set_aside or notes[number].set_aside:
            continue
        merged.add(number)
        if judgement.repeats:
            survivor = notes[main].about.id
            reason = f"Makes the same point as {survivor}."
            notes[number] = Support(
                about=notes[number].about,
                verdict="repeat",
                reason=reason,
                set_aside=reason,
                survivor=survivor,
            )
        else:
            notes[number] = notes[number].model_copy(update={"weight": "minor"})
        if number in key and main not in key:
            key.add(main)
            notes[main] = notes[main].model_copy(update={"weight": "key"})


def _note(about: Ref, judgement: Judgement | None) -> Support:
    if judgement is None:
        warning = "Not checked: the evidence check skipped it."
        return Support(about=about, verdict="not checked", warnings=(warning,))
    verdict, reason = judgement.verdict, clipped(judgement.reason)
    explained = _explained(verdict, reason)
    return Support(
        about=about,
        verdict=verdict,
        reason=reason,
        warnings=(explained,) if verdict == "only proposed" else (),
        set_aside=None if verdict in ("agreed", "only proposed") else explained,
    )


def _explained(verdict: str, reason: str) -> str:
    return f"{verdict.capitalize()}. {reason}".strip()


evidence_checker = EvidenceChecker()
