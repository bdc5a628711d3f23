"""The mistakes that agents are known to have made about meetings, and which of them add up to a bug."""

from collections import Counter
from collections.abc import Iterable, Sequence

from agents.base import Context
from agents.interfaces.cases import Case, Cases
from agents.interfaces.memory import Memory
from agents.records import Record, spelled
from agents.records.bug import Mistake, OneOff
from agents.text import clipped

CASES = 80
REPORTS = 40
PART = 200


def known_mistakes(ctx: Context) -> list[Mistake]:
    """Return the known mistakes, the latest first.

    Another channel's cases are unapproved words, so not even the model reads them.
    """
    reports = {one.id: one for one in (*ctx.use(Memory).pending(OneOff), *ctx.use(Memory).approved(OneOff))}
    reported = [
        seen.model_copy(update={"id": one.id})
        for one in sorted(reports.values(), key=lambda one: -one.origin.run)
        if (seen := one.record.sighting) and one.origin != ctx.run.origin
    ]
    corrected = [
        Mistake(id=case.id, meeting=case.meeting, agent=case.agent, prompt=case.prompt, text=_described(case))
        for case in ctx.use(Cases).corrections(CASES)
        if case.meeting and case.prompt
    ]
    return [*corrected, *reported[:REPORTS]]


def commonest(mistakes: Sequence[Mistake]) -> str | None:
    return next((agent for agent, _ in Counter(one.agent for one in mistakes).most_common(1)), None)


def by_meeting(agent: str | None, mistakes: Iterable[Mistake]) -> list[Mistake]:
    """Return that agent's first mistake in each meeting, as no meeting counts twice."""
    first: dict[str, Mistake] = {}
    for one in mistakes:
        if one.agent == agent:
            first.setdefault(one.meeting, one)
    return list(first.values())


def worded(record: Record) -> str:
    card = record.card()
    facts = (f"{label}: {spelled((value,))}" for label, value in card.facts)
    about = clipped("; ".join((*card.labels, *facts, *card.points)), PART)
    return f"“{clipped(card.text, PART)}”" + (f" ({about})" if about else "")


def source_of(record: Record) -> str:
    return "".join(f", from “{clipped(one.quote, PART)}”" for one in record.evidence[:1])


def _described(case: Case) -> str:
    record = case.drafted or case.kept
    assert record
    did = {"added": "missed", "restored": "wrongly set aside"}.get(case.outcome, "drafted")
    text = f"{did} the {record.kind} {worded(record)}{source_of(record)}"
    if case.outcome == "edited" and case.kept:
        text += f". Edited to {worded(case.kept)}"
    elif case.outcome == "rejected":
        text += f". Rejected: {clipped(case.reason, PART)}" if case.reason else ". Rejected"
    return text
