"""An open decision, and the evidence for it."""

from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, StringConstraints
from pydantic_core import PydanticCustomError

from agents.records import Card, Choice, Editable, Occasion, Option, Record, Section
from agents.records.bulletin import Bulletin
from agents.records.criteria import BadCriterion, Criterion, criteria_in

MAX_QUESTION = 300
YES_OR_NO = (Option(id="yes", name="Yes"), Option(id="no", name="No"))


def _as_understood(lines: tuple[str, ...]) -> tuple[str, ...]:
    """Normalise the criteria, so that the card shows how each was read."""
    try:
        # Twice, as what is stored must itself be readable.
        return tuple(map(str, criteria_in(map(str, criteria_in(lines)))))
    except BadCriterion as fault:
        raise PydanticCustomError("criterion", "{why}", {"why": str(fault)}) from None


class Opening(Occasion, frozen=True):
    """The subject of the run that holds one open decision, from its card to its outcome."""

    kind = "decision by experiment"


class OpenDecision(Record, frozen=True):
    kind = "open decision"
    prefix = "EXP"
    plural = "Open decisions"

    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION),
        Editable("Question"),
    ]
    criteria: Annotated[tuple[str, ...], AfterValidator(_as_understood), Editable("Criteria")]

    @property
    def tests(self) -> tuple[Criterion, ...]:
        return criteria_in(self.criteria)

    def card(self) -> Card:
        facts = tuple((criterion,) for criterion in self.criteria)
        needs = Section(title="One experiment must meet all of these", facts=facts)
        return Card(self.text, title="🧪 Decision by experiment", sections=(needs,))


class Experiment(BaseModel, frozen=True):
    """What one file says of one experiment."""

    name: str | None = None
    """Its name. With none, it is never combined with another file's figures."""
    row: int | None = None
    """Its row, if nothing else tells it apart from the others in its file."""
    marks: dict[str, str] = {}
    """Its id, seed, fold and the like. Two of one name that differ in any are different runs."""
    detail: str = ""
    """What sets it apart from its namesakes in the file: "seed 2"."""
    status: str | None = None
    """"finished", or the file's word for why it is not."""
    figures: dict[str, str] = {}
    """The figure in each column: a plain decimal, perhaps with a percent sign."""
    units: dict[str, str] = {}
    """The unit or currency that stood in each column's cell."""
    doubts: dict[str, str] = {}
    """Why each doubtful column's value can't be used."""
    settings: dict[str, str] = {}
    """What else its row says of it. Parts that differ in any may be different runs."""
    by_model: bool = False
    """Whether its name is only a model's or a variant's, which several runs can share."""
    unsure: str | None = None
    """Why it may not be a run. It is empty once a person has said that it is one."""
    may_be_chance: bool = False
    """Whether `unsure` rests on one figure.

    A row of its name that raises no doubt in another file settles it.
    """

    def amount(self, column: str) -> tuple[str | None, str | None]:
        return self.figures.get(column), self.units.get(column)

    @property
    def columns(self) -> list[str]:
        return [*self.figures, *self.doubts]


class Results(Occasion, frozen=True):
    """A file that has been read, and the decisions that use its metrics."""

    kind = "results"

    source: str
    decisions: tuple[str, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    notes: tuple[str, ...] = ()
    """How it was read, where that is not plain."""

    def forgotten(self) -> Self:
        return self.__class__(source="a forgotten file")


class Bearing(Record, frozen=True):
    """Evidence for one open decision."""

    decision: str
    question: str = ""
    """The decision's question.

    It is empty unless the decision was approved, since approving this publishes it.
    """

    @property
    def about(self) -> str:
        return f"{self.decision} ({self.question})" if self.question else self.decision

    @property
    def draws_on(self) -> Collection[str]:
        return (self.decision,)

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"question": ""})


class Attachment(Bearing, frozen=True):
    kind = "attached results"
    prefix = "RES"
    plural = "Results"

    source: str
    experiments: tuple[Experiment, ...]
    """The experiments, with every figure, as the criteria may be edited."""
    headline: str
    points: tuple[str, ...] = ()
    questions: Annotated[tuple[Choice, ...], Editable("Questions")] = ()
    """The questions that Edit asks.

    Each id is `run` or `same`, and an experiment's place: is it a run, or the same as an earlier one?
    """
    screened: bool = False
    """Whether its file was searched for rows that may not be runs, which release 0.1.0 did not do."""

    @property
    def offers_edit(self) -> bool:
        return bool(self.questions)

    @property
    def as_answered(self) -> tuple[Experiment, ...]:
        answers = {question.id: question.value for question in self.questions}
        found = []
        for place, experiment in enumerate(self.experiments):
            is_run, is_same = answers.get(f"run{place}"), answers.get(f"same{place}")
            changes: dict[str, object] = {"unsure": ""} if is_run == "yes" else {}
            if is_same == "yes":
                changes |= {"settings": {}, "by_model": False}
            elif is_same == "no":
                changes |= {"name": None, "detail": experiment.name}
            if is_run != "no":
                found.append(experiment.model_copy(update=changes) if changes else experiment)
        return tuple(found)

    def card(self) -> Card:
        text = f"{self.source} is attached to {self.about}. {self.headline}"
        answers = tuple(f"{one.label} {one.shown}." for one in self.questions if one.value)
        return Card(text, title="📎 Results", points=(*self.points, *answers))

    def edited(self, changes: dict[str, Any]) -> Self:
        # What the card said was worked out before these answers.
        outdated = {"headline": "The decision's message shows how it stands.", "points": (), "warnings": ()}
        return super().edited(changes | outdated)

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"question": "", "headline": "", "points": ()})


class Passage(Bearing, frozen=True):
    kind = "passage"
    prefix = "PSG"
    plural = "Said about open decisions"

    text: str

    def card(self) -> Card:
        return Card(self.text, facts=(("Bears on", self.about),))


class Progress(Bulletin, frozen=True):
    """How an open decision stands. It is drawn under the decision, and each source has a card of its own."""

    kind = "progress"
    prefix = "PRG"
    plural = "Progress"
    auto_updated = True

    sources: tuple[str, ...] = ()

    @property
    def quiet(self) -> bool:
        return True

    @property
    def draws_on(self) -> Collection[str]:
        return self.sources

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"lead": "Some of its evidence has been forgotten.", "sections": ()})


class Candidate(Record, frozen=True):
    """The figures that a "ready to decide" rests on. A later value changes them, which makes it stale."""

    kind = "figures"
    prefix = "FIG"
    plural = "Figures"
    auto_updated = True

    turn: int = 0
    """A count that goes up each time that an experiment comes to meet the criteria."""
    experiment: str = ""
    grounds: tuple[str, ...] = ()

    @property
    def quiet(self) -> bool:
        return True

    def card(self) -> Card:
        met = f"The figures by which {self.experiment} meets every criterion."
        return Card(met if self.experiment else "No experiment meets every criterion.")
