"""The hooks through which a feature takes part in what the engine does to its kinds of record."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from agents.interfaces.memory import Origin
from agents.records import Record
from bot.integrations.project import Integrations
from bot.store.tables import RecordRow, Verdict

if TYPE_CHECKING:
    from bot.engine.context import StepContext
    from bot.engine.core import Engine
    from bot.engine.run import Run

ReviewAction = Verdict | Literal["edited", "dropped", "explained", "added", "restored"]


@dataclass(frozen=True)
class ReviewEvent:
    """Something that a person has done to a record. The row's state is still as they found it."""

    action: ReviewAction
    row: RecordRow
    by: str
    body_before: dict[str, Any]


Interfaces = Mapping[object, Callable[["StepContext"], object]]
"""For each interface that `Context.use` offers, a function that builds it when a step first asks."""


class Policy:
    """Every hook does nothing unless it is overridden. Most run inside a transaction.

    A hook about a run is called if the run holds a record of one of `kinds`. A hook about one record is
    called if that record is of one of them.
    """

    kinds: ClassVar[tuple[type[Record], ...]]
    shows_privacy: ClassVar[tuple[type[Record], ...]] = ()
    """Kinds whose open cards must be drawn again when their channel becomes private or public."""

    # About a run.

    def before_walk(self, run: "Run") -> None:
        """Change records before the engine works out which cards open and which steps start."""

    def withheld(self, run: "Run") -> Iterable[tuple[RecordRow, Collection[str]]]:
        """Return each record that can have sentences withheld, with those that nobody may read for now."""
        return ()

    def fingerprint(self, run: "Run") -> Sequence[object]:
        """Return what the run's `Changed` routes depend on besides its own decided records. It is stored."""
        return ()

    def before_writes(self, run: "Run") -> None:
        """Update derived records before those that stand are sent outside. Not called in a manual run."""

    def quoted_in(self, run: "Run", record: Record) -> Collection[str]:
        """Return the ids, besides `draws_on`, of records whose words would go outside with this one."""
        return ()

    def on_redate(self, run: "Run") -> None:
        """React to a change of the run's date."""

    def after_forget(self, engine: "Engine", run_id: int) -> None:
        """Erase what the feature keeps of a forgotten run elsewhere. Not called in a transaction."""

    # About a step, if its run started from a record of one of `kinds`.

    def origin(self, run: "Run") -> Origin | None:
        """Return how memory names the run, if not after its subject."""
        return None

    def glossary(self, run: "Run") -> Mapping[str, str]:
        """Return terms for the step's prompt, besides the project's own."""
        return {}

    def reviewed_elsewhere(self, run: "Run", kinds: Sequence[type[Record]]) -> Sequence[Record]:
        """Return other runs' records of these kinds that the step's agent must not draft again."""
        return ()

    def before_reading(self, subject: Record, integrations: Integrations, repository: str) -> None:
        """Fetch what the step's agent will need of a repository. Not called in a transaction."""

    # About one record.

    def warnings(self, run: "Run", row: RecordRow) -> Sequence[str]:
        """Return more warnings for its undecided card. Deciding on the card clears them."""
        return ()

    def is_touched(self, run: "Run", row: RecordRow) -> bool:
        """Return whether a person has answered it in a way of the feature's own, which a Redo must keep."""
        return False

    def check_approval(self, run: "Run", row: RecordRow) -> None:
        """Raise `Refused` if it may not be approved now."""

    def may_revert(self, run: "Run", row: RecordRow) -> bool:
        """Return whether a card that is open again can go back to its approved revision."""
        return True

    def on_review(self, run: "Run", event: ReviewEvent) -> None:
        """React to a person's review of it."""

    def on_redaction(self, run: "Run", row: RecordRow) -> None:
        """Erase other copies of its words, as something that it quotes has been forgotten."""


@dataclass(frozen=True)
class Extensions:
    """All that the features add to the engine."""

    policies: Sequence[Policy] = ()
    interfaces: Interfaces = field(default_factory=dict)
