"""Scores how well a call's key points lead its review, and counts what its thread asks of a reader.

An item is paired with a point by when it was said, not by its words. That is rough, so read the items too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from agents.records import Weight
from bot.app import SLACK_FEATURES
from bot.cli.drafting import Draft, describe_meeting, draft
from bot.cli.terminal import CHANNEL, PATIENCE, engine_for
from bot.local import visible_text
from bot.local.validation import controls
from bot.settings import Settings
from bot.slack.blocks import Message
from bot.slack.feature import layouts_of
from bot.transcripts import Unreadable
from bot.transcripts.sources import LocalFiles
from evals.extraction import CITATIONS, Unscorable, answered_by, most_pairs, require_scorable

NEAR = 30
"""Seconds that may lie between a quote and the moment at which a point was settled."""
HEADINGS = "  Items  Leading  Points  Found  Found leading  Leading key  Messages  Words  Buttons"


class Point(BaseModel, frozen=True):
    text: str
    start: float
    weight: Weight


class Labels(BaseModel, frozen=True):
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Attention:
    """What a thread holds before anyone has clicked. A menu is no button."""

    messages: int
    words: int
    buttons: int

    @classmethod
    def of(cls, thread: Sequence[Message]) -> "Attention":
        blocks = [block for message in thread for block in message.blocks]
        # A mark such as "·" is not read as a word.
        words = [word for word in visible_text.words(blocks, str).split() if any(map(str.isalnum, word))]
        buttons = [one for block in blocks for one in controls(block) if one["type"] == "button"]
        return cls(len(thread), len(words), len(buttons))


@dataclass(frozen=True)
class Score:
    items: Sequence[Draft]
    points: Sequence[Point]
    """The labelled points that are key."""

    @property
    def leading(self) -> list[Draft]:
        return [item for item in self.items if item.weight == "key"]

    def pairs(self, items: Sequence[Draft]) -> dict[int, int]:
        """Return the number of each point's item, for those points that have one."""
        return most_pairs([[n for n, one in enumerate(self.points) if _near(item, one)] for item in items])

    @property
    def counts(self) -> tuple[int, ...]:
        """Items, leading items, key points, and the points found among all items and among the leading."""
        lists = self.items, self.leading, self.points, self.pairs(self.items), self.pairs(self.leading)
        return tuple(map(len, lists))


def table(labelled: Mapping[str, tuple[Path, Labels]], settings: Settings, misses: bool) -> Iterator[str]:
    """Yield the table of scores, each line as soon as its call is scored."""
    width = max(map(len, (*labelled, "Total")))
    yield f"{'Call':<{width}}{HEADINGS}"
    counts, cost = [], 0.0
    for name, (transcript, labels) in labelled.items():
        items, thread, usd = _review(transcript, settings)
        score = Score(items, [point for point in labels.points if point.weight == "key"])
        counts.append(score.counts)
        cost += usd
        attention = f"{thread.messages:10}{thread.words:7}{thread.buttons:9}"
        yield f"{name:<{width}}{_figures(*score.counts)}{attention}"
        if misses:
            yield from _misses(score)
    yield f"{'Total':<{width}}{_figures(*map(sum, zip(*counts, strict=True)))}"
    yield answered_by(settings, cost)


def _review(path: Path, settings: Settings) -> tuple[list[Draft], Attention, float]:
    """Run the real route in a scratch folder and draw its thread. Return the items, that, and the cost."""
    try:
        transcript = LocalFiles().read(str(path), asked=True)
    except Unreadable as error:
        raise Unscorable(f"{path.name}: {error}") from None
    meeting = describe_meeting(transcript, path.name, "")
    with (
        TemporaryDirectory() as home,
        engine_for(settings.model_copy(update={"home": Path(home)}), patience=PATIENCE) as engine,
    ):
        drafted = draft(engine, meeting, transcript, path.name, CHANNEL, None, lambda _: None)
        require_scorable(drafted.result, path)
        with engine.view(drafted.run) as run:
            parts = layouts_of(SLACK_FEATURES).of(run).messages().values()
    thread = [part.message for part in parts if isinstance(part.message, Message)]
    return drafted.result.items, Attention.of(thread), drafted.result.cost_usd


def _near(item: Draft, point: Point) -> bool:
    starts = (cited.start for cited in item.evidence[:CITATIONS] if cited.start is not None)
    return any(abs(start - point.start) <= NEAR for start in starts)


def _figures(items: int, leading: int, points: int, found: int, found_leading: int) -> str:
    shares = f"{found / (points or 1):7.0%}{found_leading / (points or 1):15.0%}"
    return f"{items:7}{leading:9}{points:8}{shares}{found_leading / (leading or 1):13.0%}"


def _misses(score: Score) -> Iterator[str]:
    found, led = score.pairs(score.items), score.pairs(score.leading)
    for number, point in enumerate(score.points):
        if number not in led:
            yield f"  {'not leading' if number in found else 'missed'} at {point.start:.0f} s: {point.text}"
    for number, item in enumerate(score.leading):
        if number not in led.values():
            when = f" at {item.evidence[0].start:.0f} s" if item.evidence else ""
            yield f"  unpaired {item.kind}{when}: {item.text}"
