"""The chore that holds what each project wants against what is in force, and asks about the difference."""

import datetime as dt
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import IntegrityError

from agents.base import Failure
from agents.interfaces.prompt_versions import VersionPair
from agents.records import Record
from agents.records.prompt_change import PromptChange, PromptEdit, PromptNotice
from agents.review.prompts.proposal import change_card, changed_files
from agents.text import clipped
from bot.engine import privacy
from bot.engine.background import checking
from bot.engine.card_views import CardViews
from bot.engine.core import Engine
from bot.engine.decide import rule_on
from bot.engine.run import DECIDED, Run
from bot.engine.walk import pull
from bot.features.prompts import overrides
from bot.features.prompts.overrides import Overrides
from bot.features.prompts.status import homes, waiting
from bot.features.prompts.versions import current, prompted, wording_of
from bot.features.prompts.wanted import Want, cases_path, misfits, pair_of, want
from bot.store.tables import UNASKED, PromptFaultRow, PromptRow, RecordRow, ReviewRow, RunRow

log = logging.getLogger(__name__)

MOST_CARDS = 3
"""At one look. Any more edits than this share a card."""
FAULTS_SHOWN = 6
UNREADABLE = "The project's prompts can't be read."
UPGRADE = "upgrade"


@dataclass(frozen=True)
class _Difference:
    pair: VersionPair
    own: list[str]
    cases: str | None
    causes: frozenset[str]
    """The project's files that have changed, or else UPGRADE."""


def keep_up(engine: Engine) -> None:
    for home in homes(engine) if PromptEdit.kind in engine.routing.kinds else ():
        # Another worker may have just done the same.
        with checking(f"the prompts of {home}"), suppress(IntegrityError):
            _Look(engine, home).take()


class _Look:
    def __init__(self, engine: Engine, home: str) -> None:
        self._engine, self._home, self._project = engine, home, engine.settings.project(home)
        self._ours = PromptRow.channel.in_(self._project.channels)
        self._agents = prompted(engine.routing)
        # Read before all else, so that two workers who start from the same state collide on it.
        self._last, self._decisions = self._history()
        with engine.database.read() as session:
            self._used = set(session.scalars(select(PromptRow.agent).where(self._ours)))
            self._said = set(session.scalars(select(PromptFaultRow.cause).filter_by(channel=home)))

    def take(self) -> None:
        self._tell_of_takeovers()
        try:
            found = overrides.of_project(self._engine.integrations(self._home))
        except Failure as failure:
            self._note_unreadable(failure)
            return
        wants = [want(agent, found) for agent in self._agents.values()]
        forces = [
            (one, current(self._engine, self._home, one.agent))
            for one in wants
            if one.own or one.fault or one.agent.name in self._used
        ]
        # An override that an upgrade has ousted was in the notice, and now waits to be edited.
        forces = [
            (one, row) for one, row in forces if not (one.own and one.own.items() <= row.ousted.items())
        ]
        self._tell_of_faults(
            [*(one.fault for one, _ in forces if one.fault), *misfits(self._engine.routing, found)]
        )
        differences = [_difference(one, row, found) for one, row in forces]
        self._ask({one.pair.change.agent: one for one in differences if one})

    def _ask(self, differences: dict[str, _Difference]) -> None:
        proposals, cards = waiting(self._engine, self._project), self._cards() if differences else []
        if (proposals or differences) and self._history() != (self._last, self._decisions):
            return  # What it has read may not fit together. The next look starts afresh.
        wanted = [one.pair.change for one in differences.values()]
        for proposal in proposals:
            if all(change in wanted for change in proposal.edit.changes):
                differences = {name: one for name, one in differences.items() if name not in proposal.agents}
            elif not self._outdate(proposal.run.id):
                return
        rejected = _rejected(cards)
        unasked = [one for name, one in differences.items() if (name, one.pair.change.new) not in rejected]
        for row, card in cards:
            if card.in_pull and row.state == "approved" and all(c.approved_as != row.name for _, c in cards):
                texts = {(change.agent, change.new, change.contract) for change in card.changes}
                if merged := [one for one in unasked if _text_of(one) in texts]:
                    self._carry_over(merged, row, card)
                    unasked = [one for one in unasked if _text_of(one) not in texts]
        edits = _edits(unasked)
        for edit in edits if len(edits) <= MOST_CARDS else [unasked]:
            with self._proposing(edit):
                pass

    def _history(self) -> tuple[int | None, int]:
        """The last run that proposed an edit, and how many times people have decided on one."""
        last = select(func.max(PromptRow.run_id)).where(self._ours)
        decisions = select(func.count(ReviewRow.id)).join(RecordRow).filter_by(kind=PromptChange.kind)
        decisions = decisions.join(RunRow).where(RunRow.channel.in_(self._project.channels))
        with self._engine.database.read() as session:
            return session.scalar(last), session.scalars(decisions).one()

    def _cards(self) -> list[tuple[RecordRow, PromptChange]]:
        query = select(RecordRow).filter_by(kind=PromptChange.kind).where(RecordRow.reviews.any())
        query = query.join(RunRow).where(RunRow.channel.in_(self._project.channels)).order_by(RecordRow.id)
        with self._engine.database.read() as session:
            return [(row, PromptChange.model_validate(row.body)) for row in session.scalars(query).unique()]

    def _outdate(self, run_id: int) -> bool:
        """False if someone has decided on it meanwhile, which the next look starts from."""
        with self._engine.change(run_id) as run:
            if run.ended or any(
                r.kind == PromptChange.kind and r.state in DECIDED for r in run.records.values()
            ):
                return False
            title = run.read(run.subject).card().text
            text = f"{title}: outdated by a later change, so there is nothing to do here."
            run.discard(PromptNotice(text=text))
            run.log(UNASKED, "outdated", run.subject.name)
        return True

    def _carry_over(self, edit: Sequence[_Difference], approved: RecordRow, card: PromptChange) -> None:
        """It gets a card of its own, already approved, by which it can be rolled back like any other."""
        cause = f"{card.cause} That was approved as {approved.name}, and is now merged."
        merged = change_card([one.pair for one in edit], cause).model_copy(
            update={"approved_as": approved.name}
        )
        with self._proposing(edit) as run:
            run.first_leg.finished = True
            row = RecordRow(leg_id=run.first_leg.id, state="open", gate=True, place=1, offline=False)
            run.add(merged, row)
            rule_on(run, CardViews(run).of(row), "approved", approved.reviews[-1].by)

    @contextmanager
    def _proposing(self, edit: Sequence[_Difference]) -> Iterator[Run]:
        changes = tuple(one.pair.change for one in edit)
        subject = PromptEdit(changes=changes, upgrade=all(one.causes == {UPGRADE} for one in edit))
        with self._starting(subject, f"after {self._last}") as run:
            run.session.add_all(
                PromptRow(
                    run_id=run.row.id,
                    channel=self._home,
                    agent=one.pair.change.agent,
                    contract=one.pair.change.contract,
                    hash=one.pair.change.new,
                    files=dict(one.pair.new.files),
                    own=one.own,
                    cases=one.cases,
                )
                for one in edit
            )
            yield run
        self._last = run.row.id

    @contextmanager
    def _starting(self, subject: Record, key: str | None) -> Iterator[Run]:
        """What is done inside commits with the run, or not at all."""
        channel = privacy.channel_for_code(self._engine, self._project)
        row = RunRow(origin=key and f"prompts {self._home} {key}", channel=channel, started_by=UNASKED)
        row.state, row.occasion, row.held = "active", True, dt.datetime.now(dt.UTC).date()
        with self._engine.change(row) as run:
            saved = run.add_given(subject)
            pull(run, subject.kind, saved)
            run.log(UNASKED, "started", saved.name)
            yield run

    def _tell_of_takeovers(self) -> None:
        for name in sorted(self._used.intersection(self._agents)):
            current(self._engine, self._home, self._agents[name])
        with self._engine.database.read() as session:
            rows = list(session.scalars(select(PromptRow).where(self._ours, PromptRow.untold)))
        if not rows:
            return
        text = (
            f"An upgrade has changed the variables or the reply of {', '.join(row.agent for row in rows)}, "
            "so the packaged wording has taken over. To bring an override back, fit it to the new text "
            "(countersign prompts show AGENT prints that) and save it with any change. It then gets a card."
        )
        ids = [row.id for row in rows]
        with self._starting(PromptNotice(text=text), f"took over {min(ids)}") as run:
            run.session.execute(update(PromptRow).where(PromptRow.id.in_(ids)).values(untold=False))

    def _tell_of_faults(self, faults: Sequence[str]) -> None:
        faults = [clipped(fault, 600) for fault in faults]  # They are keys, and PostgreSQL's are short.
        if fixed := self._said.difference(faults):
            with self._engine.database.write() as session:
                ours = delete(PromptFaultRow).filter_by(channel=self._home)
                session.execute(ours.where(PromptFaultRow.cause.in_(fixed)))
        if new := [fault for fault in dict.fromkeys(faults) if fault not in self._said]:
            lines = [f"• {clipped(fault, 400)}" for fault in new[:FAULTS_SHOWN]]
            lines += [f"and {len(new) - FAULTS_SHOWN} more"] * (len(new) > FAULTS_SHOWN)
            lead = "Fix this project's prompts. Until then, agents keep the last approved wording."
            with self._starting(PromptNotice(text="\n".join([lead, *lines])), None) as run:
                run.session.add_all(PromptFaultRow(channel=self._home, cause=fault) for fault in new)

    def _note_unreadable(self, failure: Failure) -> None:
        if any(fault.startswith(UNREADABLE) for fault in self._said):
            return
        fault = f"{UNREADABLE} {clipped(str(failure), 300)}"
        log.warning("%s: %s %s", self._home, UNREADABLE, failure)
        if self._project.prompts:
            self._tell_of_faults([*self._said, fault])
            return
        # It is only listed, or each of GitHub's hiccups would be a message.
        with self._engine.database.write() as session:
            session.add(PromptFaultRow(channel=self._home, cause=fault))


def _difference(wanted: Want, force: PromptRow, found: Overrides) -> _Difference | None:
    if not wanted.wording or wanted.wording.prompt.hash == force.hash:
        return None
    cases = found.texts.get(cases_path(wanted.agent))
    pair = pair_of(wanted.agent, wording_of(wanted.agent, force), wanted.wording, cases)
    causes = frozenset(changed_files(pair)).intersection({*wanted.own, *force.own})
    return _Difference(pair, list(wanted.own), cases, causes or frozenset([UPGRADE]))


def _rejected(cards: Sequence[tuple[RecordRow, PromptChange]]) -> set[tuple[str, str]]:
    """By agent and hash. A rejection holds until that text is approved, or another is put into force."""
    texts: set[tuple[str, str]] = set()
    for row, card in sorted(cards, key=lambda one: one[0].reviews[-1].id):
        its = {(change.agent, change.new) for change in card.changes}
        if row.state == "approved":
            moved_on = () if card.in_pull else [agent for agent, _ in its]
            texts = {(agent, hash) for agent, hash in texts - its if agent not in moved_on}
        elif row.state == "rejected" and not card.in_pull:
            texts |= its
    return texts


def _text_of(difference: _Difference) -> tuple[str, str, str]:
    change = difference.pair.change
    return change.agent, change.new, change.contract


def _edits(differences: Sequence[_Difference]) -> list[list[_Difference]]:
    """Those that share a cause are one edit."""
    edits: list[list[_Difference]] = []
    for one in differences:
        linked = [edit for edit in edits if any(one.causes & other.causes for other in edit)]
        edits = [edit for edit in edits if edit not in linked]
        edits.append([*(other for edit in linked for other in edit), one])
    return edits
