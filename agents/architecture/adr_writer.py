"""Writes up an approved architectural decision, with only what was said about it."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from agents.base import Agent, Capabilities, Context
from agents.interfaces.memory import REPLACING, Memory
from agents.meetings.claims import NOT_SAID, unsaid_figures
from agents.meetings.material import background, numbered
from agents.records import Mention
from agents.records.adr import NOT_DISCUSSED, Adr
from agents.records.citation import Citation, one_for_each_file
from agents.records.item import MAX_STATEMENT
from agents.records.meeting import MAX_TITLE
from agents.records.minutes import Decision
from agents.records.transcript import Evidence, Line, Transcript
from agents.text import clipped
from agents.text.figures import unsaid
from agents.text.markdown import flat
from agents.text.relevance import closest_first

ROOM = 48_000
"""The most characters of transcript: most meetings are read whole."""
CITED = 3


class Point(BaseModel):
    lines: list[int] = Field(description="One to three line numbers that say it, the best first.")
    text: str


class Option(Point):
    pros: list[Point]
    cons: list[Point]


class AdrReply(BaseModel):
    context: list[Point]
    drivers: list[Point]
    options: list[Option]
    reasons: list[Point] = Field(description="Why the chosen option was chosen.")
    consequences: list[Point]
    title: str


class AdrWriter(Agent[Decision, Adr]):
    name = "adr_writer"
    group = "architecture"
    title = "ADR"
    produces = (Adr,)
    tier = "deep"
    reply = AdrReply
    optional = True

    def takes(self, subject: Decision, has: Capabilities) -> bool:
        # An ADR is drafted from a discussion, and an experiment's outcome has none.
        return subject.architectural and not subject.grounds

    def run(self, subject: Decision, ctx: Context) -> Sequence[Adr]:
        lines = _discussion(subject, ctx.run.transcript)
        reply = ctx.ask(
            AdrReply,
            transcript=numbered(lines),
            decision=flat(subject.text),
            cited=", ".join(str(evidence.line) for evidence in subject.evidence),
            **background(ctx),
        )
        adr = _adr(reply, subject, _CitationChecker(subject, ctx.run.transcript, lines))
        replaced = _replaced_decisions(ctx)
        ours, theirs = _adrs_of(replaced, ctx), _team_adrs(subject, replaced, ctx)
        return [adr.model_copy(update={"mentions": ours, "supersedes": theirs})]


class _CitationChecker:
    """Checks each point against the lines that the model was shown, and collects evidence and warnings."""

    def __init__(self, decision: Decision, transcript: Transcript, shown: Sequence[Line]) -> None:
        self._transcript, self._shown = transcript, {line.n for line in shown}
        # A person has approved the decision's own numbers, and may have corrected them.
        self._approved = decision.text
        self._cited = [evidence.line for evidence in decision.evidence]
        self._unsaid: list[str] = []
        self._dropped = self._miscited = self._cut = 0

    def kept(self, points: Iterable[Point]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.text_of, points))))

    def text_of(self, point: Point) -> str:
        """Return the point's text, or an empty string if it cites no line that was shown."""
        if not point.text.strip():
            return ""
        lines = [n for n in point.lines if n in self._shown]
        if not lines:
            self._dropped += 1
            return ""
        self._miscited += len(lines) < len(point.lines)
        self._cut += len(point.text) > MAX_STATEMENT
        self._cited += lines[:CITED]
        self._check_numbers(point.text, lines)
        return clipped(point.text, MAX_STATEMENT)

    def title(self, text: str) -> str:
        self._check_numbers(text, self._cited)
        return clipped(text.strip() or self._approved, MAX_TITLE)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return self._transcript.cite(self._cited)

    @property
    def warnings(self) -> tuple[str, ...]:
        numbers = clipped(", ".join(dict.fromkeys(self._unsaid)))
        warnings = {
            "Nothing that was said in the meeting supports this.": not self._cited,
            f"Points left out because they cite no line of the meeting: {self._dropped}.": self._dropped,
            "It also cited lines that do not exist.": self._miscited,
            "A point was too long, and is cut short.": self._cut,
            f"{NOT_SAID}: {numbers}.": numbers,
        }
        return tuple(warning for warning, applies in warnings.items() if applies)

    def _check_numbers(self, text: str, lines: Sequence[int]) -> None:
        figures = unsaid_figures(text, self._transcript, lines)
        self._unsaid += [figure for figure in figures if unsaid(figure, self._approved)]


def _discussion(decision: Decision, transcript: Transcript) -> list[Line]:
    """Return the lines nearest to the decision's. Three times as far back as ahead, as options come first."""
    anchors = [evidence.line for evidence in decision.evidence]
    if not anchors:
        closest = closest_first([line.text for line in transcript.lines], [decision.text])
        anchors = [position + 1 for position in closest[:CITED]]

    def distance(line: Line) -> int:
        return min(max(anchor - line.n, 3 * (line.n - anchor)) for anchor in anchors)

    chosen, room = [], ROOM
    for line in sorted(transcript.lines, key=distance):
        room -= len(numbered([line]))
        if room < 0:
            break
        chosen.append(line)
    return sorted(chosen, key=lambda line: line.n)


def _adr(reply: AdrReply, decision: Decision, checker: _CitationChecker) -> Adr:
    reasons = checker.kept(reply.reasons)
    options = [(name, option) for option in reply.options if (name := checker.text_of(option))]
    weighed = [
        f"{name.removesuffix('.')} ({side}): {point}"
        for name, option in options
        for side, points in (("for", option.pros), ("against", option.cons))
        for point in checker.kept(points)
    ]
    context, drivers, consequences = map(checker.kept, (reply.context, reply.drivers, reply.consequences))
    title, evidence = checker.title(reply.title), checker.evidence
    return Adr(
        title=title,
        context=" ".join(context) or None,
        drivers=drivers,
        options=tuple(dict.fromkeys(name for name, _ in options)),
        outcome=f"{decision.text}\nReasons: {' '.join(reasons) or NOT_DISCUSSED}",
        consequences=consequences,
        pros_and_cons=tuple(weighed),
        deciders=tuple(
            dict.fromkeys(said.speaker for said in evidence if said.speaker and not said.from_notes)
        ),
        evidence=evidence,
        warnings=checker.warnings,
    )


def _replaced_decisions(ctx: Context) -> list[str]:
    """Return the ids of the decisions that this one replaced, however many came between."""
    chain = [ctx.step.source.id]
    for name in chain:
        if entry := ctx.use(Memory).entry(name):
            chain += [one for one in (*entry.targets(*REPLACING), *entry.stands_for) if one not in chain]
    return chain[1:]


def _adrs_of(decisions: Sequence[str], ctx: Context) -> tuple[Mention, ...]:
    return tuple(
        adr.mention("supersedes")
        for adr in ctx.use(Memory).approved(Adr)
        if adr.current and any(source.id in decisions for source in adr.record.built_on)
    )


def _team_adrs(decision: Decision, replaced: Sequence[str], ctx: Context) -> tuple[Citation, ...]:
    """Return the team's ADRs that it supersedes, with any that a decision which it replaced did.

    The earlier decision's ADR may never have been merged, and would then have marked nothing.
    """
    earlier = (entry for entry in map(ctx.use(Memory).entry, replaced) if entry and entry.state == "approved")
    decisions = [decision, *(entry.record for entry in earlier if isinstance(entry.record, Decision))]
    return one_for_each_file(adr for one in decisions for adr in one.supersedes)


adr_writer = AdrWriter()
