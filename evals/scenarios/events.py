"""What can happen in a scenario. Each is known by its first field, and acts as Slack or the clock would."""

import datetime as dt
import time
import uuid
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveFloat

from agents.records.experiments import OpenDecision
from agents.records.meeting import MeetingType, describe
from agents.records.transcript import Line, Transcript
from bot.engine import amend, control, decide
from bot.engine.card_views import CardViews, Seen
from bot.engine.editable import editable
from bot.engine.walk import pull
from bot.features.ask import runs as asking
from bot.features.bugs import builds, reports
from bot.features.digests import schedules
from bot.features.experiments import runs as experiments
from bot.features.prompts import watch
from bot.features.pulls import runs as pulls
from bot.features.ship import runs as shipping
from bot.features.ship.tasks import task_from
from bot.features.tracing import board
from bot.integrations.forge import PullDetails, State
from bot.store.tables import RunRow
from evals.scenarios.given import CHANNEL, Data
from evals.scenarios.names import AgentName, KindName, Role, kind_called
from evals.scenarios.outside import SITE
from evals.scenarios.repository import MAIN
from evals.scenarios.stage import Stage, Unplayable

MEMBER = "ana"
CHORES = {"reports": board.keep_up, "pulls": pulls.catch_up, "prompts": watch.keep_up}


class Event(Data, frozen=True):
    refused: str | None = None
    """Words of the refusal that it must meet."""
    hold: bool = False
    """The next event comes before any step that this one sets off."""

    def happen(self, stage: Stage) -> None:
        raise NotImplementedError


class _InChannel(Event, frozen=True):
    channel: str = CHANNEL

    def row(self) -> RunRow:
        return RunRow(channel=self.channel, started_by=MEMBER, state="active")


class Upload(_InChannel, frozen=True):
    upload: str
    comment: str = ""
    by: Literal["member", "outsider"] = "member"
    only: AgentName | None = None

    def happen(self, stage: Stage) -> None:
        transcript, row = stage.transcript(self.upload), self.row()
        if self.by == "outsider":
            row.started_by, row.state = self.by, "waiting"
        meeting = describe(transcript, f"{self.upload}.vtt", self.comment, stage.today)
        control.start(stage.engine, row, meeting, transcript, stage.agent(self.only))


class Start(_InChannel, frozen=True):
    """A run from a subject of any kind."""

    start: KindName
    fields: dict[str, Any] = Field(default_factory=dict, alias="with")
    transcript: str | None = None
    only: AgentName | None = None

    def happen(self, stage: Stage) -> None:
        subject = kind_called(self.start).model_validate(self.fields)
        transcript = stage.transcript(self.transcript) if self.transcript else None
        control.start(stage.engine, self.row(), subject, transcript, stage.agent(self.only))


class Ship(_InChannel, frozen=True):
    ship: str
    only: AgentName | None = None

    def happen(self, stage: Stage) -> None:
        shipping.require_key(stage.engine)
        task = task_from(stage.engine, self.channel, self.ship)
        shipping.ship(stage.engine, self.row(), task, stage.agent(self.only))


class Ask(_InChannel, frozen=True):
    ask: str

    def happen(self, stage: Stage) -> None:
        asking.start(stage.engine, _new_key(), self.channel, None, MEMBER, self.ask)


class Slot(_InChannel, frozen=True):
    """The same slot on the same day is the same slot delivered again."""

    slot: Literal["digest", "alerts", "briefing"]
    about: Literal["daily", "weekly", ""] | MeetingType = ""

    def happen(self, stage: Stage) -> None:
        about = self.about or {"digest": "daily", "briefing": "team"}.get(self.slot, "")
        schedules.start(stage.engine, f"{self.channel} {stage.today}", self.channel, self.slot, about, "UTC")


class Poll(Event, frozen=True):
    poll: Literal["reports", "pulls", "prompts"]

    def happen(self, stage: Stage) -> None:
        CHORES[self.poll](stage.engine)


class Wait(Event, frozen=True):
    wait_days: PositiveFloat

    def happen(self, stage: Stage) -> None:
        stage.clock.shift(dt.timedelta(self.wait_days))


class Experiment(_InChannel, frozen=True):
    experiment: str
    criteria: tuple[str, ...]

    def happen(self, stage: Stage) -> None:
        decision = OpenDecision(text=self.experiment, criteria=self.criteria)
        experiments.open_decision(stage.engine, _new_key(), self.channel, MEMBER, decision)


class Results(_InChannel, frozen=True):
    results: str

    def happen(self, stage: Stage) -> None:
        decisions = experiments.undecided(stage.engine, self.channel)
        experiments.attach(stage.engine, self.row(), experiments.matched(self.results, "results", decisions))


class Trigger(Event, frozen=True):
    """Pulls a trigger by its name, for a record."""

    trigger: str
    record: str

    def happen(self, stage: Stage) -> None:
        with stage.engine.change(stage.run_of(self.record)) as run:
            pull(run, self.trigger, run.records[self.record])


class Look(Event, frozen=True):
    """Later clicks on this card are on the card as it is now."""

    look: str

    def happen(self, stage: Stage) -> None:
        stage.world.on_screen[self.look] = stage.card(self.look)


class Approve(Event, frozen=True):
    approve: str

    def happen(self, stage: Stage) -> None:
        decide.decide(stage.engine, *stage.clicked(self.approve), "approved", MEMBER)


class Reject(Event, frozen=True):
    reject: str

    def happen(self, stage: Stage) -> None:
        decide.decide(stage.engine, *stage.clicked(self.reject), "rejected", MEMBER)


class ApproveTheRest(Event, frozen=True):
    """Offers every open gate of a run, so that it is for the engine to pass over those with a warning."""

    approve_the_rest: str

    def happen(self, stage: Stage) -> None:
        with stage.engine.view(run_id := stage.run_of(self.approve_the_rest)) as run:
            cards = [Seen(row.name, CardViews(run).of(row).shown) for row in run.waits_at]
        decide.approve_the_rest(stage.engine, run_id, cards, MEMBER)


class Edit(Event, frozen=True):
    edit: str
    fields: dict[str, Any] = Field(alias="with")

    def happen(self, stage: Stage) -> None:
        run_id, seen = stage.card(self.edit)
        with stage.engine.view(run_id) as run:
            fields = editable(type(run.read(run.records[self.edit])))
        if others := self.fields.keys() - fields.keys():
            raise Unplayable(f"{self.edit} has no field {min(others)} to edit, only {', '.join(fields)}")
        amend.edit(stage.engine, run_id, seen, self.fields, MEMBER)


class Press(Event, frozen=True):
    press: str
    record: str

    def happen(self, stage: Stage) -> None:
        run_id, seen = stage.clicked(self.record)
        with stage.engine.view(run_id) as run:
            buttons = [one.button for one in run.routing.buttons(run.read(run.records[self.record]))]
        if self.press not in buttons:
            raise Unplayable(f"{self.record} has no button {self.press}")
        decide.ask_for(stage.engine, run_id, seen, self.press, MEMBER)


class Again(Event, frozen=True):
    """Retry, Redo, Continue or an answer, on an agent's latest step."""

    again: Literal["ledger"] | Role
    note: str = ""

    def happen(self, stage: Stage) -> None:
        step = stage.latest_step(self.again)
        control.again(stage.engine, step.run_id, step.id, MEMBER, self.note)


class Cancel(Event, frozen=True):
    cancel: str

    def happen(self, stage: Stage) -> None:
        control.cancel(stage.engine, stage.run_of(self.cancel), MEMBER)


class Resume(Event, frozen=True):
    resume: str

    def happen(self, stage: Stage) -> None:
        control.resume(stage.engine, stage.run_of(self.resume), MEMBER)


class Forget(Event, frozen=True):
    forget: str

    def happen(self, stage: Stage) -> None:
        control.forget(stage.engine, stage.run_of(self.forget), MEMBER)


class News(Event, frozen=True):
    """What the poll finds on a task's pull request."""

    news_of: str
    comments: tuple[str, ...] = ()
    state: State = "open"

    def happen(self, stage: Stage) -> None:
        stage.world.github.said += self.comments
        stage.world.github.state = self.state
        shipping.look_in(stage.engine, stage.run_of(self.news_of))


class Propose(Event, frozen=True):
    """The poll finds someone's pull request at this branch. With the same number, that is a push to it."""

    pull: str
    number: int = 1
    title: str = "A change"
    fork: bool = False
    draft: bool = False
    state: State = "open"

    def happen(self, stage: Stage) -> None:
        stage.world.github.pulls[self.number] = PullDetails(
            number=self.number,
            url=f"{SITE}/pull/{self.number}",
            state=self.state,
            draft=self.draft,
            title=self.title,
            description="",
            author="bo",
            branch="change",
            head=stage.branch(self.pull),
            into=MAIN,
            fork=self.fork,
            stranger=False,
            updated_at=time.time(),
        )
        pulls.catch_up(stage.engine)


class Merge(Event, frozen=True):
    """The default branch becomes this one, and the poll looks at the prompts."""

    merge: str

    def happen(self, stage: Stage) -> None:
        stage.world.files.merge(stage.branch(self.merge))
        watch.keep_up(stage.engine)


class Ci(Event, frozen=True):
    """The poll finds CI's result for a new commit on the default branch."""

    ci: Literal["red", "green"]
    says: str = Field("It failed.", min_length=1)

    def happen(self, stage: Stage) -> None:
        stage.world.github.ci.append(self.says if self.ci == "red" else "")
        builds.watch(stage.engine)


class Report(_InChannel, frozen=True):
    """The Report a bug shortcut, perhaps on a card."""

    report: str
    record: str | None = None

    def happen(self, stage: Stage) -> None:
        said = Line(n=1, speaker=MEMBER, start=None, end=None, text=self.report)
        about = stage.run_of(self.record) if self.record else None
        reports.start(
            stage.engine, self.row(), Transcript(format="slack", lines=(said,)), [1], about, self.record
        )


def _new_key() -> str:
    return uuid.uuid4().hex


def _verbs(base: type[Event]) -> dict[str, type[Event]]:
    kinds = (one for one in base.__subclasses__() if one is not _InChannel)
    return {list(one.model_fields)[len(base.model_fields)]: one for one in kinds}


VERBS = _verbs(_InChannel) | _verbs(Event)


def _event(data: Any) -> Event:
    verbs = [key for key in data if key in VERBS] if isinstance(data, dict) else []
    if len(verbs) != 1:
        raise ValueError(f"an event has exactly one of these keys: {', '.join(sorted(VERBS))}")
    return VERBS[verbs[0]].model_validate(data)


AnyEvent = Annotated[Event, PlainValidator(_event)]
