"""Checks a pull request against the approved decisions and requirements that bear on it.

This is apart from the check against ADRs, as what a model writes after reading these stays out of a public
repository, and what it writes of the repository's own documents need not.
"""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from agents.architecture.changed_lines import ChangedLines
from agents.base import NO_KEY, Agent, Context, NeedsModel
from agents.code.diffs import FileDiff, is_code
from agents.code.listing import left_out, listing, named
from agents.interfaces.builds import Builds
from agents.interfaces.memory import Entry, Memory
from agents.meetings.material import glossary
from agents.records.findings import Finding, Review
from agents.records.item import Item
from agents.records.minutes import Decision
from agents.records.pull import Pull
from agents.reports.bearing import FILES_SOUGHT, SOUGHT_LENGTH, in_words, nearest_in_force
from agents.reports.cited_records import citation, resting_on
from agents.repositories.change import ProposedChange, nothing_to_check, proposed_change
from agents.repositories.repeated_findings import finish_review
from agents.text import counted, day
from agents.text.credentials import masked
from agents.text.markdown import flat

MOST_RECORDS = 30
NO_RECORDS = "It changes nothing, or no decision or requirement is in force."


class Breach(BaseModel):
    record: str = Field(description="Its id.")
    row: int = Field(description="The added or removed row of the diff that shows the conflict best.")
    reason: str


class DecisionReply(BaseModel):
    conflicts: list[Breach] = Field(description="The most serious first. Usually empty.")
    carries_out: list[str] = Field(description="The ids of the decisions that this change puts into effect.")


class DecisionChecker(Agent[Pull, Review | Finding]):
    name = "decision_checker"
    group = "architecture"
    title = "Decisions"
    produces = (Review, Finding)
    optional = True
    without_key = "not checked"
    tier = "standard"
    reply = DecisionReply

    def run(self, subject: Pull, ctx: Context) -> Sequence[Review | Finding]:
        proposal = proposed_change(subject, ctx)
        if not (records := _bearing_on(subject, proposal, ctx)):
            return nothing_to_check("decisions", proposal, NO_RECORDS)
        files = listing(proposal.diff)
        rows = ChangedLines(proposal, files, by="decisions")
        reply = ctx.ask(
            DecisionReply,
            records=[_listed(entry) for entry in records.values()],
            change=rows.as_draft(ctx),
            glossary=glossary(ctx),
            remarks=[flat(remark.text) for remark in ctx.step.remarks],
        )
        found, warnings = [], list(left_out("The check of decisions", proposal.diff, files))
        for breach in reply.conflicts:
            entry = records.get(breach.record)
            if entry and (finding := _finding(breach, entry, rows, ctx.use(Memory))):
                found.append(finding)
            else:
                what = entry.id if entry else "a record"
                warnings.append(f"May conflict with {what}, but what was cited does not exist. Redo it.")
        unbroken = {*reply.carries_out} - {breach.record for breach in reply.conflicts}
        done = [id for id, entry in records.items() if id in unbroken and isinstance(entry.record, Decision)]
        summary = f"Compared with {counted(len(records), 'approved record')}: {named(sorted(records))}."
        verdict = Review(
            by="decisions",
            commit=proposal.commit,
            summary=f"{summary} It carries out {named(done)}." if done else summary,
            blockers=0,
            nits=0,
            carries_out=tuple(done),
            warnings=tuple(dict.fromkeys(warnings)),
        )
        return finish_review(verdict, found, proposal, ctx)

    def run_offline(self, subject: Pull, ctx: Context) -> Sequence[Review | Finding]:
        if _bearing_on(subject, proposal := proposed_change(subject, ctx), ctx):
            raise NeedsModel(NO_KEY)
        return nothing_to_check("decisions", proposal, NO_RECORDS)


def _bearing_on(pull: Pull, proposal: ProposedChange, ctx: Context) -> dict[str, Entry[Item]]:
    """Return the records in force that were built in its files, or are nearest in meaning to it, by id.

    Those that it conflicted with at the last push come first, so that no finding lapses for want of room.
    """
    if not proposal.diff:
        return {}
    memory, paths = ctx.use(Memory), [file.path for file in proposal.diff]
    files = sorted(proposal.diff, key=lambda file: (not is_code(file), -len(file.unified)))[:FILES_SOUGHT]
    sought = [proposal.intent[:SOUGHT_LENGTH], *map(_in_words, files)]
    near = nearest_in_force(memory, sought)
    earlier = (memory.entry(finding.cites) for finding in proposal.earlier)
    built = ctx.use(Builds).built_in(pull.repository, paths, MOST_RECORDS // 2)
    found = {entry.id: entry for entry in (*filter(None, map(_in_force, earlier)), *built, *near)}
    return dict(list(found.items())[:MOST_RECORDS])


def _in_force(entry: Entry[Any] | None) -> Entry[Item] | None:
    return entry if entry and entry.state == "approved" and entry.current else None


def _in_words(file: FileDiff) -> str:
    """Return a file's path and changed lines as plain words."""
    changed = " ".join(re.findall(r"(?m)^[-+](?![-+]{2} )(.*)", file.unified[: 20 * SOUGHT_LENGTH]))
    return in_words(f"{file.path} {changed}")


def _listed(entry: Entry[Item]) -> str:
    return f"{entry.id} ({entry.record.kind}, {day(entry.date)}): {flat(masked(entry.record.text))}"


def _finding(breach: Breach, entry: Entry[Item], rows: ChangedLines, memory: Memory) -> Finding | None:
    finding = rows.conflict(breach.row, citation(entry, memory), (entry.id,), breach.reason)
    return finding and resting_on(entry, finding)


decision_checker = DecisionChecker()
