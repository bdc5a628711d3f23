"""Scores experiments against each open decision's criteria, with the evidence that a channel may see."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agents.experiments.columns import columns_for
from agents.experiments.judging import CriterionResult, judge, undecidable, units_in
from agents.experiments.summary_rows import amounts_of, derivation
from agents.experiments.units import Unit, split_unit
from agents.interfaces.activity import Activity
from agents.interfaces.memory import Entry, Memory, R
from agents.records import Fact, Ref, Section
from agents.records.criteria import Criterion, Words, words
from agents.records.experiments import Attachment, Experiment, OpenDecision, Passage
from agents.reports.bulletin_writer import section
from agents.text import clipped, counted

FINISHED, RUNNING = "finished", "running"
HOW_TO_ANSWER = "If it is, say so with Edit on the card of its results."
UNSCREENED = "its figures can be worked out from other rows, in results from before an upgrade"
LAST_ROWS = 4

Marks = frozenset[tuple[str, str]]
Units = Mapping[Criterion, set[Unit]]


@dataclass
class Score:
    """One experiment, with all its parts, against every criterion."""

    label: str
    findings: dict[Criterion, CriterionResult]
    units: Units
    """The units in which any experiment gives each metric."""
    status: str = FINISHED
    sources: dict[Criterion, Ref] = field(default_factory=dict)
    finished_in: Ref | None = None
    seen: dict[Criterion, dict[Words, tuple[str, object]]] = field(default_factory=dict)
    """Each column that has matched a criterion in any part, with its latest figure."""
    parts: dict[Ref, Experiment] = field(default_factory=dict)

    def take(self, experiment: Experiment, ref: Ref) -> None:
        if experiment.status and self.status not in (FINISHED, RUNNING):
            # What a failed run measured is no part of the next one with its name.
            self.findings = _blank(self.findings)
            self.sources, self.seen, self.status, self.finished_in = {}, {}, FINISHED, None
        if experiment.status and experiment.status != self.status:
            self.status, self.finished_in = experiment.status, ref
        self.parts[ref] = experiment
        for criterion, earlier in self.findings.items():
            finding = judge(criterion, experiment, self.units[criterion])
            if not finding.weak:
                seen = self.seen.setdefault(criterion, {})
                for column in columns_for(criterion.metric, experiment.columns):
                    seen[words(split_unit(column)[0])] = column, experiment.amount(column)
                if not finding.doubt and len({figure for _, figure in seen.values()}) > 1:
                    finding = undecidable(criterion, [column for column, _ in seen.values()])
            if not finding.weak or (earlier.weak and finding.doubt):
                self.findings[criterion], self.sources[criterion] = finding, ref

    def unsettle(self, experiment: Experiment, ref: Ref) -> None:
        """Put in doubt the figures that a later experiment may or may not replace."""
        doubt = f"Later results for {experiment.name} may be another run's. Give each its id, seed or fold."
        for criterion, earlier in self.findings.items():
            finding = judge(criterion, experiment, self.units[criterion])
            if not finding.weak and finding.figure != earlier.figure:
                self.findings[criterion], self.sources[criterion] = (
                    CriterionResult(criterion, doubt=doubt),
                    ref,
                )

    @property
    def met(self) -> int:
        return sum(finding.met for finding in self.findings.values())

    @property
    def ready(self) -> bool:
        return self.counts and self.met == len(self.findings)

    @property
    def counts(self) -> bool:
        return self.status == FINISHED and not self.unsure

    @property
    def unsure(self) -> str | None:
        """Why its figures may not be those of one run."""
        refs = [ref for ref in self.parts if ref in self.sources.values()]
        vouched_for = not all(self.parts[ref].unsure for ref in refs)
        for place, ref in enumerate(refs):
            if (part := self.parts[ref]).unsure and not (part.may_be_chance and vouched_for):
                return part.unsure
            if clash := self.clash(ref, refs[:place]):
                return f"its figures come from results that differ in {clipped(clash, 40)}"
        return None

    def clash(self, ref: Ref, others: Iterable[Ref]) -> str | None:
        """Return something in which that part differs from any of the others."""
        found = (name for other in others for name in _differences(self.parts[ref], self.parts[other]))
        return next(found, None)

    @property
    def rests_on(self) -> tuple[Ref, ...]:
        return tuple(dict.fromkeys(filter(None, (*self.sources.values(), self.finished_in))))

    @property
    def grounds(self) -> tuple[str, ...]:
        return tuple(f"{self.label}: {one.figure} (needs {c.bar})" for c, one in self.findings.items())

    def __str__(self) -> str:
        until = " until results give its status as finished" * (self.status == RUNNING)
        status = "" if self.status == FINISHED else f" ({self.status}, so it does not count{until})"
        status = status or (" (may not be one run, so it does not count)" if self.unsure else "")
        return f"{self.label}{status}: {',  '.join(map(str, self.findings.values()))}"


@dataclass(frozen=True)
class DecisionStatus:
    decision: Entry[OpenDecision]
    attachments: Sequence[Entry[Attachment]]
    scores: Sequence[Score]
    """The experiments' scores, the closest first."""
    passages: Sequence[Entry[Passage]]

    @property
    def summary(self) -> str:
        if self.decision.edited:
            return "An edit waits for approval."
        return headline(self.scores)


def open_decisions(memory: Memory) -> list[Entry[OpenDecision]]:
    """Return the open decisions that are approved and not yet decided."""
    return [entry for entry in memory.approved(OpenDecision) if not entry.closed]


def open_statuses(memory: Memory) -> list[DecisionStatus]:
    return [status_of(decision, memory) for decision in open_decisions(memory)]


def status_of(decision: Entry[OpenDecision], memory: Memory) -> DecisionStatus:
    attachments = _evidence(decision, Attachment, memory)
    scores = scored(decision.record.tests, parts_of(attachments))
    return DecisionStatus(decision, attachments, scores, _evidence(decision, Passage, memory))


@dataclass(frozen=True)
class DecisionSummary:
    """Implements `OpenDecisions`."""

    memory: Memory
    activity: Activity

    def section(self) -> tuple[Section, ...]:
        return section("Open decisions", open_statuses(self.memory), self._fact)

    def _fact(self, one: DecisionStatus) -> Fact:
        # The experiment's name is left out, as it would have to be forgotten with its file.
        best = one.scores[0] if one.scores else None
        met = f"{best.met} of {len(best.findings)} criteria met" if best else "no results yet"
        how = "criteria met" if best and best.ready else met
        unfinished = ", by an unfinished run" if best and best.status != FINISHED else ""
        unfinished = unfinished or (", by what may not be one run" if best and best.unsure else "")
        question = clipped(one.decision.record.text, 160)
        return self.activity.cite(one.decision), f": {question} — {how}{unfinished}"


Part = tuple[Ref, str, Sequence[Experiment]]
"""An attachment, what to call its nameless experiments, and what it holds."""


def parts_of(attachments: Iterable[Entry[Attachment]]) -> list[Part]:
    return [(one.ref, f"{one.record.source} ({one.id})", _experiments_in(one.record)) for one in attachments]


def _experiments_in(attachment: Attachment) -> Sequence[Experiment]:
    """Return an attachment's experiments.

    Release 0.1.0 kept summary rows, and not their places. Its last rows are checked by their figures.
    """
    if attachment.screened:
        return attachment.as_answered
    found = list(attachment.experiments)
    amounts = [amounts_of(one) for one in found]
    for place in range(len(found))[-LAST_ROWS:]:
        runs = [one for one, row in zip(amounts[:place], found, strict=False) if not row.unsure]
        if amounts[place] not in runs and derivation(amounts[place], runs, expected=True):
            found[place] = found[place].model_copy(update={"unsure": UNSCREENED})
    return found


def scored(criteria: Sequence[Criterion], parts: Iterable[Part]) -> list[Score]:
    """Score each experiment, the closest first, given its parts from oldest to newest.

    Only those with the same name, and no mark that differs, are one.
    """
    parts = _with_shared_marks(
        [(ref, name, _doubting_targets(found, criteria)) for ref, name, found in parts]
    )
    everyone = [
        experiment for _, _, experiments in parts for experiment in experiments if not experiment.unsure
    ]
    units = {c: {unit for experiment in everyone for unit in units_in(c, experiment)} for c in criteria}
    scores: list[Score] = []
    named: dict[str, dict[Marks, Score]] = defaultdict(dict)
    for ref, source, experiments in parts:
        incoming: dict[str, dict[Marks, Experiment]] = defaultdict(dict)
        for experiment in experiments:
            if experiment.name:
                incoming[experiment.name][_marks(experiment, ref)] = experiment
            else:
                place = experiment.detail or (experiment.row and f"row {experiment.row}")
                scores.append(Score(f"{place} of {source}" if place else source, _blank(criteria), units))
                scores[-1].take(experiment, ref)
        for name, namesakes in incoming.items():
            scores += _join(named[name], namesakes, units, ref)
    for runs in named.values():
        shared = Counter(score.label for score in runs.values())
        for marks, score in runs.items():
            if shared[score.label] > 1 and marks:
                score.label += f" ({clipped(', '.join(' '.join(mark) for mark in sorted(marks)), 80)})"
    relevant = (score for score in scores if score.sources)
    return sorted(relevant, key=lambda score: (not score.counts, score.status != FINISHED, -score.met))


def _doubting_targets(experiments: Sequence[Experiment], criteria: Sequence[Criterion]) -> list[Experiment]:
    """Put in doubt a first or last row that repeats several thresholds, as it may only state them."""
    found = list(experiments)
    for place in (0, -1) if found[1:] and criteria[1:] else ():
        one = found[place]
        exact = [judge(replace(criterion, sign="="), one).met for criterion in criteria]
        if all(exact) and one.unsure is None and not any(map(str.isdigit, one.name or "0")):
            found[place] = one.model_copy(update={"unsure": "its figures are the criteria's own"})
    return found


def _with_shared_marks(parts: list[Part]) -> list[Part]:
    """Mark the experiments so that a setting which tells a name's runs apart in one file does so in all."""
    distinguishing: dict[str | None, set[str]] = defaultdict(set)
    for _, _, experiments in parts:
        for experiment in experiments:
            distinguishing[experiment.name] |= experiment.marks.keys()

    def marked(one: Experiment) -> Experiment:
        marks = {
            name: one.settings[name] for name in distinguishing[one.name] & one.settings.keys()
        } | one.marks
        return one if marks == one.marks else one.model_copy(update={"marks": marks})

    return [(ref, source, [marked(one) for one in experiments]) for ref, source, experiments in parts]


def _differences(one: Experiment, other: Experiment) -> Iterator[str]:
    """Yield the settings in which two parts differ.

    Under a model's name, a configuration that only one part gives counts too, as does another figure.
    """
    yield from (name for name, value in other.settings.items() if one.settings.get(name, value) != value)
    if one.by_model and other.by_model:
        for given, silent in ((one, other), (other, one)):
            yield from sorted((given.marks.keys() & given.settings.keys()) - silent.settings.keys())
        own, theirs = amounts_of(one), amounts_of(other)
        yield from (
            name for name in own if not math.isclose(own[name].value, theirs.get(name, own[name]).value)
        )


def _blank(criteria: Iterable[Criterion]) -> dict[Criterion, CriterionResult]:
    return {criterion: CriterionResult(criterion, weak=True) for criterion in criteria}


def _marks(experiment: Experiment, ref: Ref) -> Marks:
    # A row's number means nothing in another file.
    row = {f"{ref.id} row": str(experiment.row)} if experiment.row else {}
    return frozenset((experiment.marks | row).items())


def _join(runs: dict[Marks, Score], incoming: dict[Marks, Experiment], units: Units, ref: Ref) -> list[Score]:
    """Add one file's experiments to the earlier runs of their name, and return the runs that are new."""
    unclaimed = [marks for marks in runs if marks not in incoming]
    possible = {marks: [old for old in unclaimed if _agree(marks, old)] for marks in incoming}
    claims = Counter(old for found in possible.values() for old in found)
    new = []
    for marks, experiment in incoming.items():
        found, key = possible[marks], marks
        if marks not in runs and len(found) == 1 and claims[found[0]] == 1:
            key = marks | found[0]
            runs[key] = runs.pop(found[0])
        else:
            for old in found:
                runs[old].unsettle(experiment, ref)
        if key not in runs:
            detail = f" ({experiment.detail})" if experiment.detail else ""
            runs[key] = Score(f"{experiment.name}{detail}", _blank(units), units)
            new.append(runs[key])
        runs[key].take(experiment, ref)
    return new


def _agree(one: Marks, other: Marks) -> bool:
    both = one | other
    return len(dict(both)) == len(both)


def headline(scores: Sequence[Score]) -> str:
    ready = [score.label for score in scores if score.ready]
    if ready:
        others = f" and {counted(len(ready) - 1, 'other')} meet" if ready[1:] else " meets"
        return f"{ready[0]}{others} every criterion."
    if not scores:
        return "No results yet."
    if scores[0].status != FINISHED:
        return "No experiment has finished."
    if scores[0].unsure:
        return f"Not ready: {scores[0].label} may not be one run."
    return f"Not ready: the closest, {scores[0].label}, meets {scores[0].met} of {len(scores[0].findings)}."


def doubts(scores: Sequence[Score], most: int = 3) -> tuple[str, ...]:
    """Return the rows that would decide it if they were runs, then each criterion's from the closest with
    one.
    """
    would_do = [one for one in scores if one.status == FINISHED and one.met == len(one.findings)]
    asked = [
        f"Is {one.label} one run? It meets every criterion, but {one.unsure}. "
        + ("If it is, attach the file again." if one.unsure == UNSCREENED else HOW_TO_ANSWER)
        for one in ([] if any(score.ready for score in would_do) else would_do[:2])
    ]
    found = {c: one.doubt for score in reversed(scores) for c, one in score.findings.items() if one.doubt}
    return tuple(dict.fromkeys([*asked, *found.values()]))[:most]


def _evidence(decision: Entry[OpenDecision], kind: type[R], memory: Memory) -> list[Entry[R]]:
    return [one for one in memory.drawing_on(decision.id, kind) if one.state in ("draft", "approved")]
