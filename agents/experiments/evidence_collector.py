"""Attaches a file's results to open decisions, and keeps each decision's account of its evidence."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from agents.base import Agent, Context, NothingToDo
from agents.experiments.scoring import DecisionStatus, Score, doubts, headline, parts_of, scored, status_of
from agents.interfaces.activity import Activity
from agents.interfaces.memory import Entry, Memory, R
from agents.records import Choice, Fact, Record, Ref, Section
from agents.records.experiments import (
    YES_OR_NO,
    Attachment,
    Candidate,
    OpenDecision,
    Opening,
    Passage,
    Progress,
    Results,
)
from agents.records.minutes import Decision
from agents.records.transcript import credited
from agents.text import clipped, counted, day

SHOWN = 4
LINE = 500
QUESTIONS = 20
HOW = "No results yet. Share a CSV or JSON file, and choose Attach as results in its message's menu."
NAMELESS = "Results with no run name stand alone. To send one experiment in parts, give it a run column."


class EvidenceCollector(Agent[Results | Opening, Record]):
    name = "evidence_collector"
    group = "experiments"
    title = "Results"
    produces = (Attachment, Progress, Candidate)

    def run(self, subject: Results | Opening, ctx: Context) -> Sequence[Record]:
        if isinstance(subject, Results):
            decisions = (_as(OpenDecision, [ctx.use(Memory).entry(name)]) for name in subject.decisions)
            return [_attachment(subject, one, ctx) for found in decisions for one in found]
        if not (own := of_this_run(OpenDecision, ctx)):
            raise NothingToDo
        status = status_of(own[0], ctx.use(Memory))
        if not is_open(own[0]):
            # The figures stay as they were, for an outcome rests on them.
            return [_progress(status, ctx)]
        return [_progress(status, ctx), _candidate(status, ctx)]


def of_this_run(kind: type[R], ctx: Context) -> list[Entry[R]]:
    return _as(kind, ctx.use(Memory).of_run(ctx.run.origin.run))


def is_open(decision: Entry[OpenDecision]) -> bool:
    return decision.state == "approved" and not (decision.edited or decision.closed)


def turned_down(ctx: Context) -> list[tuple[str, ...]]:
    """Return the grounds of each outcome that a person has rejected."""
    return [
        one.record.grounds for one in of_this_run(Decision, ctx) if one.state in ("rejected", "withdrawn")
    ]


def _as(kind: type[R], entries: Sequence[Entry[Record] | None]) -> list[Entry[R]]:
    found: list[Entry[Any]] = [one for one in entries if one and isinstance(one.record, kind)]
    return found


def _attachment(results: Results, decision: Entry[OpenDecision], ctx: Context) -> Attachment:
    this = Ref(id=ctx.run.origin.id, hash="")
    earlier = parts_of(status_of(decision, ctx.use(Memory)).attachments)
    together = scored(decision.record.tests, [*earlier, (this, results.source, results.experiments)])
    attachment = partial(
        Attachment,
        decision=decision.id,
        source=results.source,
        experiments=results.experiments,
        questions=_questions(results, this, together),
        screened=True,
    )
    if decision.state != "approved":
        return attachment(headline="They count once that is approved.", points=results.notes)
    scores = [score for score in together if this in score.rests_on]
    points = [clipped(str(score), LINE) for score in scores[:SHOWN]]
    if more := scores[SHOWN:]:
        points.append(f"and {counted(len(more), 'more experiment')}")
    incomplete = any(finding.weak for score in scores for finding in score.findings.values())
    if incomplete and not all(experiment.name for experiment in results.experiments):
        points.append(NAMELESS)
    lead = headline(scores)
    if not ctx.use(Memory).is_own(decision.origin):
        lead = "That decision is another channel's."
    return attachment(
        question=decision.record.text,
        headline=lead,
        points=(*points, *results.notes),
        warnings=doubts(scores),
    )


def _questions(results: Results, this: Ref, scores: Sequence[Score]) -> tuple[Choice, ...]:
    """Return the questions that the results raise, with those that could settle the decision first.

    The others may matter once the criteria are edited.
    """
    places = {(one.name, one.row, one.detail): place for place, one in enumerate(results.experiments)}
    asked = {}
    for score in sorted((one for one in scores if this in one.parts), key=lambda one: -one.met):
        part = score.parts[this]
        place, label = places[part.name, part.row, part.detail], clipped(score.label, 80)
        if part.unsure:
            asked[f"run{place}"] = f"Is {label} one run?"
        if score.clash(this, score.parts):
            asked[f"same{place}"] = f"Is {label} the same run as in earlier results?"
    return tuple(Choice(id=id, label=label, options=YES_OR_NO) for id, label in asked.items())[:QUESTIONS]


def _progress(status: DecisionStatus, ctx: Context) -> Progress:
    decision, scores, passages = status.decision, status.scores, status.passages[::-1]
    sections = (
        _section("Closest experiments", [(clipped(str(one), LINE),) for one in scores[:SHOWN]], len(scores)),
        _section("In doubt, and so not met", [(doubt,) for doubt in doubts(scores)]),
        _section("Said in meetings", [_said(one, ctx) for one in passages[:SHOWN]], len(passages)),
    )
    if decision.closed:
        lead = f"Decided in {decision.sources('closes')[0]}."
    elif decision.state != "approved":
        lead = "It has been withdrawn."
    else:
        lead = status.summary if scores or decision.edited else HOW
    return Progress(
        title="How it stands",
        lead=lead,
        sections=tuple(one for one in sections if one.facts and decision.state == "approved"),
        sources=(*(one.id for one in status.attachments), *(one.id for one in passages)),
    )


def _section(title: str, facts: Sequence[Fact], total: int = 0) -> Section:
    return Section(title=title, facts=tuple(facts), more=max(total - len(facts), 0))


def _said(passage: Entry[Passage], ctx: Context) -> Fact:
    quotes = (f"“{clipped(e.quote)}” — {credited(e, 'someone')}" for e in passage.record.evidence)
    return ctx.use(Activity).cite(passage), f", {day(passage.origin.date)}: {next(quotes, '')}"


def _candidate(status: DecisionStatus, ctx: Context) -> Candidate:
    """Choose the experiment to offer.

    One that was offered stays while it meets the criteria, so that it is announced once.
    """
    was = next((one.record for one in of_this_run(Candidate, ctx)), Candidate())
    refused, ready = turned_down(ctx), [score for score in status.scores if score.ready]
    if not ready:
        return Candidate(turn=was.turn)
    best = min(ready, key=lambda score: (score.grounds in refused, score.label != was.experiment))
    same = best.label == was.experiment and status.decision.ref in was.built_on
    return Candidate(
        turn=was.turn + (not same),
        experiment=best.label,
        grounds=best.grounds,
        built_on=(status.decision.ref, *best.rests_on),
    )


evidence_collector = EvidenceCollector()
