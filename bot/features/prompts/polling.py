"""Compares each project's overrides with the prompts in force, and starts a run for each difference."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import IntegrityError

from agents.base import Failure
from agents.interfaces.prompt_versions import VersionPair
from agents.records import Record
from agents.records.prompt_change import PromptChange, PromptEdit, PromptNotice, Rewording
from agents.review.prompts.proposal import change_card, changed_files
from agents.text import clipped
from bot.engine import control
from bot.engine.card_views import CardViews
from bot.engine.core import Engine
from bot.engine.decide import apply_verdict
from bot.engine.run import DECIDED, Run
from bot.features.prompts import overrides
from bot.features.prompts.candidates import Candidate, candidate_for, cases_path, file_faults, version_pair
from bot.features.prompts.overrides import Overrides
from bot.features.prompts.status import home_channels, waiting
from bot.features.prompts.versions import agents_with_prompts, ensure_in_force, stored_version
from bot.queries.channels import channel_for_code
from bot.repeat import logging_failure
from bot.store.runs import held_in
from bot.store.tables import UNASKED, PromptFaultRow, PromptRow, RecordRow, ReviewRow, RunRow

log = logging.getLogger(__name__)

MAX_CARDS = 3
"""In one poll. Any more edits than this share a card."""
MAX_FAULTS_SHOWN = 6
UNREADABLE = "The project's prompts can't be read."
UPGRADE = "upgrade"


@dataclass(frozen=True)
class _Difference:
    """How one agent's candidate differs from versions version in force."""

    pair: VersionPair
    own: list[str]
    cases: str | None
    causes: frozenset[str]
    """The project's files that have changed, or else UPGRADE."""

    @property
    def change(self) -> Rewording:
        return self.pair.change


def poll_prompts(engine: Engine) -> None:
    for home in home_channels(engine) if PromptEdit.kind in engine.routing.kinds else ():
        # Another worker may have just done the same.
        with logging_failure(f"the prompts of {home}"), suppress(IntegrityError):
            _ProjectPoll(engine, home).run()


class _ProjectPoll:
    """One poll of the project whose first channel is `home`."""

    def __init__(self, engine: Engine, home: str) -> None:
        self._engine, self._home, self._project = engine, home, engine.settings.project(home)
        self._ours = PromptRow.channel.in_(self._project.channels)
        self._agents = agents_with_prompts(engine.routing)
        # Read before all else, so that two workers who start from the same state collide on it.
        self._last_proposal, self._decisions = self._history()
        with engine.database.read() as session:
            self._used = set(session.scalars(select(PromptRow.agent).where(self._ours)))
            self._known_faults = set(session.scalars(select(PromptFaultRow.cause).filter_by(channel=home)))

    def run(self) -> None:
        self._report_takeovers()
        try:
            found = overrides.of_project(self._engine.integrations(self._home))
        except Failure as failure:
            self._report_unreadable(failure)
            return
        in_force = list(self._with_versions_in_force(found))
        faults = [candidate.fault for candidate, _ in in_force if candidate.fault]
        self._report_faults([*faults, *file_faults(self._engine.routing, found)])
        differences = (_difference(candidate, row, found) for candidate, row in in_force)
        self._propose([difference for difference in differences if difference])

    def _with_versions_in_force(self, found: Overrides) -> Iterator[tuple[Candidate, PromptRow]]:
        """Yield the candidate and the version in force of each agent that the project overrides or uses."""
        for agent in self._agents.values():
            candidate = candidate_for(agent, found)
            if candidate.own or candidate.fault or agent.name in self._used:
                row = ensure_in_force(self._engine, self._home, agent)
                # An override that an upgrade has replaced was in the notice, and waits to be edited.
                if not (candidate.own and candidate.own.items() <= row.ousted.items()):
                    yield candidate, row

    def _propose(self, differences: list[_Difference]) -> None:
        """Close the proposals that are out of date, and start one for each difference that has none."""
        proposals, cards = waiting(self._engine, self._project), self._reviewed_cards() if differences else []
        if (proposals or differences) and self._history() != (self._last_proposal, self._decisions):
            return  # What it has read may not fit together. The next poll starts afresh.
        wanted = [difference.change for difference in differences]
        for proposal in proposals:
            if all(change in wanted for change in proposal.edit.changes):
                differences = [other for other in differences if other.change.agent not in proposal.agents]
            elif not self._outdate(proposal.run.id):
                return
        rejected = _rejected(cards)
        unasked = [other for other in differences if (other.change.agent, other.change.new) not in rejected]
        carried_over = {card.approved_as for _, card in cards}
        for row, card in cards:
            if card.in_pull and row.state == "approved" and row.name not in carried_over:
                texts = set(map(_text_of, card.changes))
                if merged := [difference for difference in unasked if _text_of(difference.change) in texts]:
                    self._carry_over(merged, row, card)
                    unasked = [difference for difference in unasked if difference not in merged]
        edits = _group_into_edits(unasked)
        for edit in edits if len(edits) <= MAX_CARDS else [unasked]:
            with self._proposing(edit):
                pass

    def _history(self) -> tuple[int | None, int]:
        """Return the last run that proposed an edit, and how many times people have decided on one."""
        last = select(func.max(PromptRow.run_id)).where(self._ours)
        decisions = select(func.count(ReviewRow.id)).join(RecordRow).filter_by(kind=PromptChange.kind)
        decisions = decisions.join(RunRow).where(held_in(self._project.channels))
        with self._engine.database.read() as session:
            return session.scalar(last), session.scalars(decisions).one()

    def _reviewed_cards(self) -> list[tuple[RecordRow, PromptChange]]:
        query = select(RecordRow).filter_by(kind=PromptChange.kind).where(RecordRow.reviews.any())
        query = query.join(RunRow).where(held_in(self._project.channels)).order_by(RecordRow.id)
        with self._engine.database.read() as session:
            return [(row, PromptChange.model_validate(row.body)) for row in session.scalars(query).unique()]

    def _outdate(self, run_id: int) -> bool:
        """Close a proposal that is no longer wanted. Return False if someone has decided on it meanwhile."""
        with self._engine.change(run_id) as run:
            if run.ended or any(
                row.kind == PromptChange.kind and row.state in DECIDED for row in run.records.values()
            ):
                return False
            title = run.read(run.subject).card().text
            text = f"{title}: outdated by a later change, so there is nothing to do here."
            run.discard(PromptNotice(text=text))
            run.log(UNASKED, "outdated", run.subject.name)
        return True

    def _carry_over(self, edit: Sequence[_Difference], approved: RecordRow, card: PromptChange) -> None:
        """Give a merged edit a card that is already approved, by which it can be rolled back."""
        cause = f"{card.cause} That was approved as {approved.name}, and is now merged."
        merged = change_card([difference.pair for difference in edit], cause).model_copy(
            update={"approved_as": approved.name}
        )
        with self._proposing(edit) as run:
            run.first_leg.finished = True
            row = run.add_draft(merged)
            run.open_gate(row)
            apply_verdict(run, CardViews(run).of(row), "approved", approved.reviews[-1].by)

    @contextmanager
    def _proposing(self, edit: Sequence[_Difference]) -> Iterator[Run]:
        changes = tuple(difference.change for difference in edit)
        subject = PromptEdit(
            changes=changes, upgrade=all(difference.causes == {UPGRADE} for difference in edit)
        )
        with self._starting(subject, f"after {self._last_proposal}") as run:
            run.session.add_all(
                PromptRow(
                    run_id=run.row.id,
                    channel=self._home,
                    agent=difference.change.agent,
                    contract=difference.change.contract,
                    hash=difference.change.new,
                    files=dict(difference.pair.new.files),
                    own=difference.own,
                    cases=difference.cases,
                )
                for difference in edit
            )
            yield run
        self._last_proposal = run.row.id

    def _starting(self, subject: Record, key: str | None) -> AbstractContextManager[Run]:
        """Start a run that commits with the block. Two workers that give the same key collide."""
        channel = channel_for_code(self._engine, self._project)
        row = RunRow(origin=key and f"prompts {self._home} {key}", channel=channel, started_by=UNASKED)
        return control.starting(self._engine, row, subject)

    def _report_takeovers(self) -> None:
        """Post a notice if an upgrade has put packaged text in the place of an incompatible version."""
        for name in sorted(self._used.intersection(self._agents)):
            ensure_in_force(self._engine, self._home, self._agents[name])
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

    def _report_faults(self, faults: Sequence[str]) -> None:
        """Post a notice of the faults that are new, and forget those that have been fixed."""
        faults = [clipped(fault, 600) for fault in faults]  # They are keys, and PostgreSQL's are short.
        if fixed := self._known_faults.difference(faults):
            with self._engine.database.write() as session:
                ours = delete(PromptFaultRow).filter_by(channel=self._home)
                session.execute(ours.where(PromptFaultRow.cause.in_(fixed)))
        if new := [fault for fault in dict.fromkeys(faults) if fault not in self._known_faults]:
            lines = [f"• {clipped(fault, 400)}" for fault in new[:MAX_FAULTS_SHOWN]]
            lines += [f"and {len(new) - MAX_FAULTS_SHOWN} more"] * (len(new) > MAX_FAULTS_SHOWN)
            lead = "Fix this project's prompts. Until then, agents keep the last approved wording."
            with self._starting(PromptNotice(text="\n".join([lead, *lines])), None) as run:
                run.session.add_all(PromptFaultRow(channel=self._home, cause=fault) for fault in new)

    def _report_unreadable(self, failure: Failure) -> None:
        if any(fault.startswith(UNREADABLE) for fault in self._known_faults):
            return
        fault = f"{UNREADABLE} {clipped(str(failure), 300)}"
        log.warning("%s: %s %s", self._home, UNREADABLE, failure)
        if self._project.prompts:
            self._report_faults([*self._known_faults, fault])
            return
        # It is listed but not posted, as every brief failure of GitHub would otherwise be a message.
        with self._engine.database.write() as session:
            session.add(PromptFaultRow(channel=self._home, cause=fault))


def _difference(candidate: Candidate, current: PromptRow, found: Overrides) -> _Difference | None:
    if not candidate.version or candidate.version.prompt.hash == current.hash:
        return None
    cases = found.texts.get(cases_path(candidate.agent))
    pair = version_pair(candidate.agent, stored_version(candidate.agent, current), candidate.version, cases)
    causes = frozenset(changed_files(pair)).intersection({*candidate.own, *current.own})
    return _Difference(pair, list(candidate.own), cases, causes or frozenset([UPGRADE]))


def _rejected(cards: Sequence[tuple[RecordRow, PromptChange]]) -> set[tuple[str, str]]:
    """Return the rejected versions, by agent and hash.

    A rejection holds until that text is approved, or another is put into force.
    """
    texts: set[tuple[str, str]] = set()
    for row, card in sorted(cards, key=lambda pair: pair[0].reviews[-1].id):
        versions = {(change.agent, change.new) for change in card.changes}
        if row.state == "approved":
            moved_on = () if card.in_pull else [agent for agent, _ in versions]
            texts = {(agent, hash) for agent, hash in texts - versions if agent not in moved_on}
        elif row.state == "rejected" and not card.in_pull:
            texts |= versions
    return texts


def _text_of(change: Rewording) -> tuple[str, str, str]:
    return change.agent, change.new, change.contract


def _group_into_edits(differences: Sequence[_Difference]) -> list[list[_Difference]]:
    """Group the differences into edits. Those that share a cause belong together."""
    edits: list[list[_Difference]] = []
    for difference in differences:
        linked = [edit for edit in edits if any(difference.causes & other.causes for other in edit)]
        edits = [edit for edit in edits if edit not in linked]
        edits.append([*(other for edit in linked for other in edit), difference])
    return edits
