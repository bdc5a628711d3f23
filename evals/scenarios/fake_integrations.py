"""Stands in for Jira and GitHub: what they tell an agent, and what is written to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from agents.base import Failure
from agents.interfaces.tracker import Issue
from agents.records import Choice, Option, Record
from agents.records.ticket_fields import ASSIGNEE, Form
from bot.integrations.forge import Build, FailedCheck, Pull, PullDetails, Remark, State
from bot.integrations.project import Integrations
from bot.integrations.tracker import Changes
from bot.routing import Write
from bot.settings import Source
from evals.scenarios.fake_repository import MAIN, FakeRepository
from evals.scenarios.given import Fault
from evals.scenarios.trace import RecordedWrite, Trace

SITE = "https://outside.invalid"
CHECK = "tests"
GITHUB_FORM = Form(fields=(Choice(id=ASSIGNEE, label="Assignee"),))
JIRA_FORM = Form(type=Option(id="1", name="Task"), labelled=False)


class FakeWrite:
    """Takes the place of any Write, behind the real ledger, and records what is written."""

    timeout = 0.0

    def __init__(
        self, real: Write, faults: Sequence[Fault], trace: Trace, sending: Callable[[], str]
    ) -> None:
        self.action, self.conclusive = real.action, real.conclusive
        self._faults, self._trace, self._sending = faults, trace, sending

    def apply(self, integrations: Integrations, record: Record, marker: str) -> str:
        fault = next(iter(self._faults[self._trace.sends[record.kind] :]), None)
        self._trace.sends[record.kind] += 1
        if fault == "refused":
            raise Failure("The service refused it.")
        if fault != "request lost":
            self._trace.writes.append(RecordedWrite("create", self._sending(), record))
            self._trace.receipts[marker] = f"{SITE}/browse/OUT-{len(self._trace.writes)}"
        if fault:
            raise TimeoutError
        return self._trace.receipts[marker]

    def find(self, integrations: Integrations, record: Record, marker: str) -> str | None:
        return self._trace.receipts.get(marker)

    def update(self, integrations: Integrations, record: Record, receipt: str) -> str:
        self._trace.writes.append(RecordedWrite("update", self._sending(), record))
        return receipt


@dataclass(frozen=True)
class FakeTracker:
    """The part of a tracker that drafts read, with one type of issue. FakeWrite takes the place of filing."""

    home: str
    form: Form
    accounts: Mapping[str, str]
    issues: Sequence[Issue] = ()

    def forms(self) -> list[Form]:
        return [self.form]

    def people(self) -> list[Option]:
        return []

    def account(self, user: str, name: str) -> str | None:
        return self.accounts.get(user)

    def require_reachable(self) -> None:
        pass

    def changes(self, cursor: str | None) -> Changes:
        return Changes(self.issues, "", more=False)

    def issue(self, key: str) -> Issue | None:
        return next((one for one in self.issues if one.key == key), None)


@dataclass
class FakeGitHub:
    """A GitHub in which every branch that /ship pushes has the same pull request, and CI has one check."""

    public: bool
    repo: str = ""
    state: State = "open"
    base_head: str = MAIN
    said: list[str] = field(default_factory=list)
    pulls: dict[int, PullDetails] = field(default_factory=dict)
    """Other people's pull requests."""
    ci: list[str] = field(default_factory=list)
    """What CI said of each commit on the default branch. It is empty for one that passed."""

    @property
    def checks(self) -> "FakeGitHub":
        return self

    @property
    def name(self) -> str:
        return self.repo

    def is_private(self) -> bool:
        return not self.public

    def tracker(self, accounts: Mapping[str, str]) -> FakeTracker:
        return FakeTracker(self.repo, GITHUB_FORM, accounts)

    def proposed_paths(self) -> list[str]:
        return []

    def find_pull(self, branch: str) -> Pull:
        return Pull(1, f"{SITE}/pull/1", self.state, head="", body="", into=MAIN)

    def remarks(self, pull: Pull) -> list[Remark]:
        return [Remark(str(number), text) for number, text in enumerate(self.said)]

    def open_pulls(self) -> list[PullDetails]:
        return [one for one in self.pulls.values() if one.state == "open"]

    def changed_pulls(self, since: float) -> list[PullDetails]:
        return [one for one in self.pulls.values() if one.updated_at >= since]

    def full_name(self, login: str) -> str:
        return ""

    def pull_details(self, number: int) -> PullDetails:
        return self.pulls[number]

    def branch_head(self, branch: str) -> str:
        return self.base_head

    def merge_base(self, branch: str, commit: str) -> str:
        return branch

    def build(self) -> Build:
        commit, red = str(len(self.ci)), {CHECK: len(self.ci)} if self.ci[-1] else {}
        green = frozenset({CHECK} - red.keys())
        return Build(MAIN, commit, "A change", f"{SITE}/commit/{commit}", red, frozenset(), green)

    def failures(self, sha: str) -> list[FailedCheck]:
        return [FailedCheck(sha, self.ci[int(sha) - 1], CHECK)]


@dataclass(frozen=True, kw_only=True)
class FakeIntegrations(Integrations):
    files: FakeRepository
    hub: FakeGitHub
    issues: Sequence[Issue]

    def hosted_forge(self, name: str) -> Any:
        if repo := self.source(name).hosted_as:
            self.hub.repo = repo
        return self.hub if repo else None

    def repository_as(self, name: str, source: Source) -> Any:
        return self.files.checked_by(source.checks)

    def standalone_tracker(self, home: str) -> Any:
        return FakeTracker(home, JIRA_FORM, self.project.accounts, self.issues)
