"""Compares each draft with what the project has said before. Similarity only picks what the model reads."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, Field

from agents.base import Checker, Context, NothingToDo
from agents.interfaces.memory import Entry, Memory
from agents.meetings.earlier_items import as_records, by_meeting, described, quoted
from agents.meetings.material import background, in_order
from agents.records import Card, Note, Relation, Saved
from agents.records.item import Item
from agents.records.minutes import Action, Decision
from agents.records.requirement import Requirement
from agents.text.figures import unsaid

CANDIDATES = 8
FROM_HISTORY = 4
"""The candidates from imported meetings, which are picked apart so that they crowd out no record."""
QUOTES = 3
SIMILAR = 2
FLOOR = 0.5
"""The least similarity that is shown offline. With a model there is none, as paraphrases can score 0.35."""

NO_VERDICT = "No verdict on whether this repeats or changes an earlier record: that needs Claude."
SKIPPED = "Not checked: the comparison with earlier records skipped it."

Bearing = Literal["conflicts in part", "contradicts", "changes", "repeats part", "repeats"]
"""How a draft relates to a record.

If a pair is judged twice, the first of these stands, as it gets the closer look.
"""
Verdict = Literal["contradicts", "changes", "conflicts in part", "repeats", "similar", "new"]
"""A draft with several matches counts as the first of these."""

RELATIONS: dict[Verdict, Relation] = {
    "contradicts": "supersedes",
    "changes": "revises",
    "conflicts in part": "resembles",
    "repeats": "repeats",
    "similar": "resembles",
}

Nearest = Sequence[tuple[Entry[Item], float]]


class Comparison(Note, frozen=True):
    kind = "comparison"

    verdict: Verdict | Literal["no verdict", "not checked"]

    @property
    def finding(self) -> str:
        return self.verdict

    @property
    def conflict(self) -> bool:
        return self.verdict in ("contradicts", "changes", "conflicts in part")

    def card(self) -> Card:
        # No label: the draft's card shows each mention, and keeps up as the other record changes.
        return Card(self.verdict.capitalize())


class Match(BaseModel):
    record: int
    verdict: Bearing


class Compared(BaseModel):
    draft: int
    matches: list[Match] = Field(description="Empty if the draft is new.")


class ComparisonReply(BaseModel):
    drafts: list[Compared]


class DuplicateFinder(Checker[Item, Comparison]):
    name = "duplicate_finder"
    group = "requirements"
    title = "Earlier records"
    produces = (Comparison,)
    checks = (Requirement, Decision, Action)
    tier = "standard"
    reply = ComparisonReply

    def run(self, subject: Sequence[Saved[Item]], ctx: Context) -> Sequence[Comparison]:
        nearest = _candidates(subject, ctx, CANDIDATES, FROM_HISTORY)
        drafts = in_order(draft for draft in subject if draft.ref.id in nearest)
        records = by_meeting(entry for found in nearest.values() for entry, _ in found)
        reply = ctx.ask(
            ComparisonReply,
            records=as_records("Record", records, ctx.run.origin),
            drafts=_listed(drafts, nearest, records),
            **background(ctx),
        )
        notes = {draft.ref.id: Comparison(about=draft.ref, verdict="new") for draft in subject}
        for number, draft in enumerate(drafts, 1):
            if answers := [answer for answer in reply.drafts if answer.draft == number]:
                matches = [match for answer in answers for match in answer.matches]
                notes[draft.ref.id] = _note(draft, _matched(draft.record, matches, records))
            else:
                notes[draft.ref.id] = Comparison(about=draft.ref, verdict="not checked", warnings=(SKIPPED,))
        return list(notes.values())

    def run_offline(self, subject: Sequence[Saved[Item]], ctx: Context) -> Sequence[Comparison]:
        nearest = _candidates(subject, ctx, SIMILAR, 1)
        notes = []
        for draft in subject:
            similar = (entry for entry, score in nearest.get(draft.ref.id, ()) if score >= FLOOR)
            mentions = tuple(entry.mention("resembles") for entry in similar)
            notes.append(
                Comparison(about=draft.ref, verdict="no verdict", mentions=mentions, warnings=(NO_VERDICT,))
            )
        return notes


def _candidates(
    drafts: Sequence[Saved[Item]], ctx: Context, limit: int, from_history: int
) -> dict[str, Nearest]:
    """Return the closest earlier records, by the id of each draft that has any."""
    found: dict[str, Nearest] = {}
    memory = ctx.use(Memory)
    comparable: list[tuple[type[Item], ...]] = [(Requirement, Decision), (Action,)]
    for kinds in comparable:
        these = [draft for draft in drafts if isinstance(draft.record, kinds)]
        if not (texts := [draft.record.text for draft in these]):
            continue
        on_record = by_meeting(memory.in_force_near(texts, limit, kinds, kinds))
        imported = by_meeting(memory.imported_near(texts, from_history, kinds))
        ranked = memory.nearest(texts, on_record, limit), memory.nearest(texts, imported, from_history)
        for draft, records, said in zip(these, *ranked, strict=True):
            if records or said:
                found[draft.ref.id] = [*records, *said]
    if not found:
        raise NothingToDo
    return found


def _listed(
    drafts: Sequence[Saved[Item]], nearest: dict[str, Nearest], records: Sequence[Entry[Item]]
) -> str:
    numbers = {entry.id: number for number, entry in enumerate(records, 1)}
    rows = []
    for number, draft in enumerate(drafts, 1):
        closest = sorted(numbers[entry.id] for entry, _ in nearest[draft.ref.id])
        rows += [described(f"Draft {number}", draft.record), *quoted(draft.record, QUOTES)]
        rows.append(f"  Closest records: {', '.join(map(str, closest))}")
    return "\n".join(rows)


def _matched(
    draft: Item, matches: Iterable[Match], records: Sequence[Entry[Item]]
) -> list[tuple[Entry[Item], Verdict]]:
    bearings: dict[int, Bearing] = {}
    for match in sorted(matches, key=lambda match: get_args(Bearing).index(match.verdict)):
        bearings.setdefault(match.record, match.verdict)
    return [
        (entry, _verdict(draft, entry, bearings[number]))
        for number, entry in enumerate(records, 1)
        if number in bearings and isinstance(entry.record, Action) == isinstance(draft, Action)
    ]


def _verdict(draft: Item, entry: Entry[Item], bearing: Bearing) -> Verdict:
    if bearing != "repeats" and bearing != "repeats part":
        return bearing
    # A requirement that merged into a decision would get no ticket.
    other_kind = entry.record.kind != draft.kind
    # Of two repeats, the first to be approved is the record, and that must not be the one that says less.
    could_lose = bearing == "repeats part" and entry.state != "approved"
    return "similar" if other_kind or could_lose else "repeats"


def _note(draft: Saved[Item], matched: list[tuple[Entry[Item], Verdict]]) -> Comparison:
    on_record = [(entry, verdict) for entry, verdict in matched if not _is_only_said(entry)]
    if matched and not on_record:
        return _against_history(draft, *matched[-1])
    matched = sorted(on_record, key=lambda match: get_args(Verdict).index(match[1]))
    warnings = []
    for entry, verdict in matched:
        if verdict == "conflicts in part":
            warnings.append(f"Conflicts with part of {entry.id}. Approving keeps both, so edit one of them.")
        elif verdict == "repeats" and unsaid(draft.record.text, entry.record.text):
            warnings.append(f"It has a number that {entry.id} lacks, so it may be no repeat.")
    return Comparison(
        about=draft.ref,
        verdict=matched[0][1] if matched else "new",
        mentions=tuple(entry.mention(RELATIONS[verdict]) for entry, verdict in matched),
        warnings=tuple(warnings),
    )


def _is_only_said(entry: Entry[Item]) -> bool:
    return entry.state == "draft" and entry.weight == "minor"


def _against_history(draft: Saved[Item], latest: Entry[Item], verdict: Verdict) -> Comparison:
    """Show the last that imported meetings said on the point. That is no record, so nothing is linked."""
    warning = f"Differs from {latest.id}, which was said in an imported meeting and never approved."
    return Comparison(
        about=draft.ref,
        verdict="similar",
        mentions=(latest.mention("resembles"),),
        warnings=() if verdict in ("repeats", "similar") else (warning,),
    )


duplicate_finder = DuplicateFinder()
