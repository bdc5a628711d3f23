"""The events that a scenario can list. Each is recognised by its first field.

People act through `Service`, as they do from Slack. Polls, schedules and the commands that belong to one
feature call that feature.
"""

import datetime as dt
import time
import uuid
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveFloat

from agents.records.experiments import OpenDecision
from agents.records.meeting import MeetingType, describe
from agents.records.minutes import Decision
from agents.records.suggestion import Suggestion
from agents.records.transcript import Line, Transcript
from bot.engine import control
from bot.engine.card_views import CardViews, SeenCard
from bot.engine.core import Engine
from bot.engine.editable import editable
from bot.engine.walk import start_route
from bot.events.requests import ShipRequest
from bot.features.ask import runs as asking
from bot.features.bugs.polling import poll_ci
from bot.features.bugs.runs import start_triage
from bot.features.builds.merges import poll_merges
from bot.features.digests import runs as digest_runs
from bot.features.documents.superseding import approve_and_supersede
from bot.features.experiments import runs as experiments
from bot.features.prompts.polling import poll_prompts
from bot.features.pulls.following import follow_all
from bot.features.pulls.polling import poll_pull_requests
from bot.features.ship.polling import check_pull_request
from bot.features.ship.runs import ship
from bot.features.ship.tasks import task_from
from bot.features.tracing import board
from bot.integrations.forge import PullDetails, State
from bot.store.tables import RunRow
from evals.scenarios.fake_integrations import SITE
from evals.scenarios.fake_repository import MAIN
from evals.scenarios.given import CHANNEL, Data
from evals.scenarios.names import AgentName, KindName, Role, kind_called
from evals.scenarios.simulation import MEMBER, OUTSIDER, ScenarioError, Simulation


def poll_pulls(engine: Engine) -> None:
    follow_all(engine)
    poll_merges(engine)
    poll_pull_requests(engine)


POLLS = {"reports": board.refresh_all, "pulls": poll_pulls, "prompts": poll_prompts}


class Event(Data, frozen=True):
    """One thing that happens. The engine then works until only people can take anything further."""

    refused: str | None = None
    """The event must be refused, in words that include these."""
    hold: bool = False
    """Whether the next event comes before any step that this one sets off."""

    def apply(self, simulation: Simulation) -> None:
        raise NotImplementedError


class _InChannel(Event, frozen=True):
    channel: str = CHANNEL
    """The channel in which the run starts."""

    def row(self) -> RunRow:
        return RunRow(channel=self.channel, started_by=MEMBER)


class Upload(_InChannel, frozen=True):
    """Someone uploads the transcript with this name."""

    upload: str
    comment: str = ""
    by: Literal["member", "outsider"] = "member"
    """An outsider's meeting waits for a member to `resume` it."""
    only: AgentName | None = None
    """Runs this agent alone."""
    imported: bool = False
    """Whether it comes with the channel's history."""

    def apply(self, simulation: Simulation) -> None:
        transcript = simulation.transcript(self.upload)
        meeting = describe(transcript, f"{self.upload}.vtt", self.comment, simulation.today)
        meeting = meeting.model_copy(update={"history": "imported" if self.imported else None})
        service = simulation.service(self.channel, OUTSIDER if self.by == "outsider" else MEMBER)
        service.submit_meeting(meeting, transcript, only=simulation.agent(self.only))


class Start(_InChannel, frozen=True):
    """A run starts from a subject of this kind, whose fields are under `with`."""

    start: KindName
    fields: dict[str, Any] = Field(default_factory=dict, alias="with")
    transcript: str | None = None
    """The name of a transcript that goes with it."""
    only: AgentName | None = None
    """Runs this agent alone."""

    def apply(self, simulation: Simulation) -> None:
        subject = kind_called(self.start).model_validate(self.fields)
        transcript = simulation.transcript(self.transcript) if self.transcript else None
        control.start(simulation.engine, self.row(), subject, transcript, simulation.agent(self.only))


class Ship(_InChannel, frozen=True):
    """Someone sends `/ship` with these words."""

    ship: str
    only: AgentName | None = None
    """Runs this agent alone."""

    def apply(self, simulation: Simulation) -> None:
        only, origin = simulation.agent(self.only), _new_key()
        simulation.service(self.channel).ship(origin, self.ship, self.only)
        # The dispatcher's handler needs Slack and a real sandbox, so the stored request is started here.
        stored = simulation.inbox.still_due(f"ship {origin}")
        assert stored and stored.body
        simulation.inbox.done(stored)
        request = ShipRequest.model_validate_json(stored.body)
        task = task_from(simulation.engine, request.channel, request.words)
        ship(simulation.engine, self.row(), task, only)


class Ask(_InChannel, frozen=True):
    """Someone asks this question."""

    ask: str

    def apply(self, simulation: Simulation) -> None:
        asking.start(simulation.engine, _new_key(), self.channel, None, MEMBER, self.ask)


class Suggest(_InChannel, frozen=True):
    """Someone puts this decision forward, outside any meeting."""

    suggest: str

    def apply(self, simulation: Simulation) -> None:
        message = Transcript.of_message(MEMBER, self.suggest)
        subject = Suggestion(title="A message", date=simulation.today)
        draft = Decision(text=self.suggest, evidence=message.cite([1]))
        simulation.service(self.channel).suggest(subject, message, draft, _new_key())


class Slot(_InChannel, frozen=True):
    """A scheduled time comes. The same slot again on the same day is a second delivery of it."""

    slot: Literal["digest", "alerts", "briefing"]
    about: Literal["daily", "weekly", ""] | MeetingType = ""
    """For a digest, `daily` or `weekly`. For a briefing, the kind of meeting."""

    def apply(self, simulation: Simulation) -> None:
        about = self.about or {"digest": "daily", "briefing": "team"}.get(self.slot, "")
        digest_runs.start(
            simulation.engine, f"{self.channel} {simulation.today}", self.channel, self.slot, about, "UTC"
        )


class Poll(Event, frozen=True):
    """The poll renews the reports, or looks at pull requests or at prompts."""

    poll: Literal["reports", "pulls", "prompts"]

    def apply(self, simulation: Simulation) -> None:
        POLLS[self.poll](simulation.engine)


class Wait(Event, frozen=True):
    """This many days pass."""

    wait_days: PositiveFloat

    def apply(self, simulation: Simulation) -> None:
        simulation.clock.shift(dt.timedelta(self.wait_days))


class Experiment(_InChannel, frozen=True):
    """Someone opens a decision on this question, with its `criteria`."""

    experiment: str
    criteria: tuple[str, ...]

    def apply(self, simulation: Simulation) -> None:
        decision = OpenDecision(text=self.experiment, criteria=self.criteria)
        experiments.open_decision(simulation.engine, _new_key(), self.channel, MEMBER, decision)


class Results(_InChannel, frozen=True):
    """Someone attaches a file of results with this text."""

    results: str

    def apply(self, simulation: Simulation) -> None:
        decisions = experiments.undecided(simulation.engine, self.channel)
        experiments.attach(
            simulation.engine, self.row(), experiments.matched(self.results, "results", decisions)
        )


class Trigger(Event, frozen=True):
    """The trigger with this name is pulled for a `record`."""

    trigger: str
    record: str

    def apply(self, simulation: Simulation) -> None:
        with simulation.engine.change(simulation.run_of(self.record)) as run:
            start_route(run, self.trigger, run.records[self.record])


class Look(Event, frozen=True):
    """Someone looks at this card. Later clicks on it are on the card as it is now."""

    look: str

    def apply(self, simulation: Simulation) -> None:
        simulation.world.on_screen[self.look] = simulation.as_it_is(self.look)


class Approve(Event, frozen=True):
    """Someone approves the record with this id."""

    approve: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.approve))
        service.decide(run, simulation.as_last_seen(self.approve), "approved")


class Supersede(Event, frozen=True):
    """Someone presses Approve and supersede on the decision with this id."""

    supersede: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.supersede))
        approve_and_supersede(service, run, simulation.as_last_seen(self.supersede))


class Reject(Event, frozen=True):
    """Someone rejects the record with this id."""

    reject: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.reject))
        service.decide(run, simulation.as_last_seen(self.reject), "rejected")


class ApproveTheRest(Event, frozen=True):
    """Someone approves the rest of the run whose subject has this id, such as MTG-001.

    Every open gate is offered, so it is the engine that must pass over those with a warning.
    """

    approve_the_rest: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.approve_the_rest))
        with service.view(run) as loaded:
            cards = [SeenCard(row.name, CardViews(loaded).of(row).shown) for row in loaded.waits_at]
        service.approve_the_rest(run, cards)


class Edit(Event, frozen=True):
    """Someone edits the record with this id. The new values are under `with`."""

    edit: str
    fields: dict[str, Any] = Field(alias="with")

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.edit))
        card = service.get(run, self.edit)
        fields = editable(type(card.record))
        if others := self.fields.keys() - fields.keys():
            raise ScenarioError(f"{self.edit} has no field {min(others)} to edit, only {', '.join(fields)}")
        service.edit(run, SeenCard(self.edit, card.shown), self.fields)


class Press(Event, frozen=True):
    """Someone presses this button, such as Make ticket, on a `record`."""

    press: str
    record: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.record))
        buttons = simulation.engine.routing.buttons(service.get(run, self.record).record)
        if self.press not in (one.button for one in buttons):
            raise ScenarioError(f"{self.record} has no button {self.press}")
        service.press_button(run, simulation.as_last_seen(self.record), self.press)


class Again(Event, frozen=True):
    """Someone retries, redoes, continues or answers this agent's latest step. `ledger` stands for a write."""

    again: Literal["ledger"] | Role
    note: str = ""
    """A correction, or the answer to the step's question."""

    def apply(self, simulation: Simulation) -> None:
        step = simulation.latest_step(self.again)
        service, run = simulation.in_run(step.run_id)
        service.retry(run, step.id, self.note)


class Cancel(Event, frozen=True):
    """Someone cancels the run whose subject has this id."""

    cancel: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.cancel))
        service.cancel(run)


class Resume(Event, frozen=True):
    """Someone resumes or starts the run whose subject has this id, or lets a fork be reviewed."""

    resume: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.resume))
        service.resume(run)


class Forget(Event, frozen=True):
    """Someone has the run whose subject has this id forgotten."""

    forget: str

    def apply(self, simulation: Simulation) -> None:
        service, run = simulation.in_run(simulation.run_of(self.forget))
        service.forget(run)


class News(Event, frozen=True):
    """The poll finds new `comments` on, or a new `state` of, the pull request of the task with this id.

    With `base`, it finds that `main` has moved to that branch.
    """

    news_of: str
    comments: tuple[str, ...] = ()
    state: State = "open"
    base: str | None = None

    def apply(self, simulation: Simulation) -> None:
        if self.base:
            simulation.world.files.moved_to = simulation.world.github.base_head = simulation.branch(self.base)
        simulation.world.github.said += self.comments
        simulation.world.github.state = self.state
        check_pull_request(simulation.engine, simulation.run_of(self.news_of))


class Propose(Event, frozen=True):
    """The poll finds someone's pull request at this branch. The same `number` again is a push to it."""

    pull: str
    number: int = 1
    title: str = "A change"
    fork: bool = False
    draft: bool = False
    state: State = "open"

    def apply(self, simulation: Simulation) -> None:
        simulation.world.github.pulls[self.number] = PullDetails(
            number=self.number,
            url=f"{SITE}/pull/{self.number}",
            state=self.state,
            draft=self.draft,
            title=self.title,
            description="",
            author="bo",
            branch="change",
            head=simulation.branch(self.pull),
            into=MAIN,
            fork=self.fork,
            stranger=False,
            updated_at=time.time(),
            merge_commit=simulation.branch(self.pull) if self.state == "merged" else None,
        )
        poll_pulls(simulation.engine)


class Merge(Event, frozen=True):
    """This branch becomes the default branch, and the poll looks at the prompts."""

    merge: str

    def apply(self, simulation: Simulation) -> None:
        simulation.world.files.merge_into_main(simulation.branch(self.merge))
        poll_prompts(simulation.engine)


class Ci(Event, frozen=True):
    """The poll finds CI's result for a new commit on the default branch."""

    ci: Literal["red", "green"]
    says: str = Field("It failed.", min_length=1)
    """What a red build reports."""

    def apply(self, simulation: Simulation) -> None:
        simulation.world.github.ci.append(self.says if self.ci == "red" else "")
        poll_ci(simulation.engine)


class Report(_InChannel, frozen=True):
    """Someone uses Report a bug on these words, perhaps on the card of a `record`."""

    report: str
    record: str | None = None

    def apply(self, simulation: Simulation) -> None:
        said = Line(n=1, speaker=MEMBER, start=None, end=None, text=self.report)
        about = simulation.run_of(self.record) if self.record else None
        start_triage(
            simulation.engine, self.row(), Transcript(format="slack", lines=(said,)), [1], about, self.record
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
