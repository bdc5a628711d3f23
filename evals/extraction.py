"""Scores the items extracted from a meeting against what a person noted of it.

An item is matched with a label by when it was said, not by its words. Labels are one person's summary and a
point is often made twice, so both recall and precision undercount: use them only to compare.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bot.cli.drafting import Draft, ProcessedMeeting, process_file
from bot.settings import Settings
from bot.transcripts import Unreadable

CITATIONS = 3
"""How many of an item's quotes count."""
SPREAD = 60
"""Seconds from the first quote within which the others must begin."""
LONGEST = 30
"""Seconds to which a quote is cut."""
TOLERANCE = 5
"""Seconds that may lie between a quote and a label that match."""

LABELLED_AS = {"requirement": "decision", "decision": "decision", "action": "action"}

Form = TypeVar("Form", bound=BaseModel)


class Unscorable(Exception):
    """No honest score can be given. The message says why in one line."""

    def __init__(self, cause: str, cost_usd: float = 0) -> None:
        super().__init__(cause)
        self.cost_usd = cost_usd


class Span(BaseModel, frozen=True):
    start: float
    end: float


class Label(BaseModel, frozen=True):
    text: str
    evidence: tuple[Span, ...]


class Labels(BaseModel, frozen=True):
    decisions: tuple[Label, ...]
    actions: tuple[Label, ...]
    small_talk: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Score:
    pairs: tuple[tuple[Draft, Label], ...] = ()
    extra: tuple[Draft, ...] = ()
    missed: tuple[Label, ...] = ()
    small_talk: tuple[Draft, ...] = ()
    cost_usd: float = 0

    @property
    def items(self) -> int:
        return len(self.pairs) + len(self.extra)

    @property
    def labels(self) -> int:
        return len(self.pairs) + len(self.missed)

    @property
    def recall(self) -> float:
        return len(self.pairs) / (self.labels or 1)

    @property
    def precision(self) -> float:
        return len(self.pairs) / (self.items or 1)

    @property
    def f1(self) -> float:
        return 2 * len(self.pairs) / (self.items + self.labels or 1)

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.pairs + other.pairs,
            self.extra + other.extra,
            self.missed + other.missed,
            self.small_talk + other.small_talk,
            self.cost_usd + other.cost_usd,
        )


def table(labelled: Mapping[str, tuple[Path, Labels]], settings: Settings, misses: bool) -> Iterator[str]:
    """Yield the table of scores, each line as soon as its meeting is scored."""
    width = max(map(len, (*labelled, "Meeting")))
    yield f"{'Meeting':<{width}}  Items  Labels  Pairs  Recall  Precision    F1  Small talk"
    total = Score()
    for name, (transcript, labels) in labelled.items():
        try:
            scored = measure(transcript, labels, settings)
        except Unreadable as error:
            raise Unscorable(f"{transcript.name}: {error}") from None
        yield f"{name:<{width}}{_figures(scored)}"
        if misses:
            yield from _misses(scored)
        total += scored
    yield f"{'Total':<{width}}{_figures(total)}"
    yield answered_by(settings, total.cost_usd)


def answered_by(settings: Settings, cost_usd: float) -> str:
    return f"Claude, ${cost_usd:.2f}" if settings.has_claude else "Offline rules"


def meetings(folder: Path, form: type[Form], only: str = "*") -> dict[str, tuple[Path, Form]]:
    """Return each NAME.labels.json with the transcript beside it. All are read before money is spent."""
    found = {}
    for path in sorted(folder.glob("*.labels.json")):
        name = path.name.removesuffix(".labels.json")
        if not Path(name).match(only):
            continue
        transcripts = [other for other in folder.iterdir() if other.stem == name]
        if len(transcripts) != 1:
            raise Unscorable(f"{path.name} needs one transcript beside it, such as {name}.vtt.")
        try:
            found[name] = transcripts[0], form.model_validate_json(path.read_bytes())
        except ValidationError as error:
            first = error.errors()[0]
            raise Unscorable(": ".join((path.name, *map(str, first["loc"]), first["msg"]))) from None
    if not found:
        raise Unscorable(f"{folder} has no labelled meeting that matches {only}.labels.json.")
    return found


def measure(transcript: Path, labels: Labels, settings: Settings) -> Score:
    """Score a meeting by running the real route in a scratch folder, so that nothing is reused or left."""
    with TemporaryDirectory() as home:
        result = process_file(transcript, settings.model_copy(update={"home": Path(home)}))
    require_scorable(result, transcript)
    return score(result.items, labels) + Score(cost_usd=result.cost_usd)


def require_scorable(result: ProcessedMeeting, transcript: Path) -> None:
    if result.failures:
        raise Unscorable(f"{transcript.name}: {result.failures[0]}", result.cost_usd)
    if any(cited.start is None for item in result.items for cited in item.evidence):
        cause = f"{transcript.name} has no times, and items are paired with labels by time."
        raise Unscorable(cause, result.cost_usd)


def score(entries: Iterable[Draft], labels: Labels) -> Score:
    items = [entry for entry in entries if entry.kind in LABELLED_AS]
    total = Score(small_talk=tuple(item for item in items if _inside(passage(item), labels.small_talk)))
    for kind, noted in (("decision", labels.decisions), ("action", labels.actions)):
        extracted = [item for item in items if LABELLED_AS[item.kind] == kind]
        total += _paired(extracted, [label for label in noted if label.evidence])
    return total


def passage(item: Draft) -> list[Span]:
    """Return the spans of time in which an item was said."""
    spans = [
        Span(start=cited.start, end=min(cited.end or cited.start, cited.start + LONGEST))
        for cited in item.evidence[:CITATIONS]
        if cited.start is not None
    ]
    return [span for span in spans if abs(span.start - spans[0].start) <= SPREAD]


def most_pairs(near: Sequence[Sequence[int]]) -> dict[int, int]:
    """Pair items and labels one to one, as many as possible, by augmenting paths. Return each label's item.

    `near` lists the labels that each item may be paired with.
    """
    item_of: dict[int, int] = {}

    def place(item: int, tried: set[int]) -> bool:
        for label in near[item]:
            if label not in tried:
                tried.add(label)
                if label not in item_of or place(item_of[label], tried):
                    item_of[label] = item
                    return True
        return False

    for item in range(len(near)):
        place(item, set())
    return item_of


def _paired(items: Sequence[Draft], labels: Sequence[Label]) -> Score:
    item_of = most_pairs([[n for n, one in enumerate(labels) if _near(passage(item), one)] for item in items])
    return Score(
        pairs=tuple((items[item], labels[label]) for label, item in sorted(item_of.items())),
        extra=tuple(item for n, item in enumerate(items) if n not in item_of.values()),
        missed=tuple(label for n, label in enumerate(labels) if n not in item_of),
    )


def _near(spans: Sequence[Span], label: Label) -> bool:
    return any(max(a.start - b.end, b.start - a.end) <= TOLERANCE for a in spans for b in label.evidence)


def _inside(spans: Sequence[Span], stretches: Sequence[Span]) -> bool:
    def covered(span: Span) -> bool:
        reached = span.start
        for stretch in sorted(stretches, key=lambda stretch: stretch.start):
            if stretch.start <= reached <= stretch.end:
                if span.end <= stretch.end:
                    return True
                reached = stretch.end
        return False

    return bool(spans) and all(map(covered, spans))


def _figures(score: Score) -> str:
    counts = f"{score.items:7}{score.labels:8}{len(score.pairs):7}"
    return f"{counts}{score.recall:8.2f}{score.precision:11.2f}{score.f1:6.2f}{len(score.small_talk):12}"


def _misses(score: Score) -> Iterator[str]:
    for label in score.missed:
        yield f"  missed at {label.evidence[0].start:.0f} s: {label.text}"
    for heading, items in (("unpaired", score.extra), ("small talk", score.small_talk)):
        for item in items:
            when = f" at {item.evidence[0].start:.0f} s" if item.evidence else ""
            yield f"  {heading} {item.kind}{when}: {item.text}"
