"""What CI says of a repository's commits, through GitHub's checks, or else its Actions jobs, and statuses."""

import datetime as dt
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from urllib.parse import quote

from agents.base import Failure, Unavailable
from agents.code.output import readable
from agents.text import cut
from bot.integrations.base import Json, Refusal
from bot.integrations.github.api import PAGE, GitHubApi
from bot.integrations.github.job_logs import end_of_log

SUMMARY_CHARACTERS = 1500
ANNOTATIONS = 10
ANNOTATION_CHARACTERS = 300
WAIT_FOR_LOG = 15 * 60
"""Seconds after a job's end. Logs are on another host, which a firewall may block for good."""
REMEMBERED_LOGS = 200

_RED = ("failure", "error", "timed_out", "startup_failure")

log = logging.getLogger(__name__)

# A finished job's never changes, and a red pull request is looked at in every poll.
_logs: dict[tuple[str, str, int], str] = {}


@dataclass(frozen=True)
class Red:
    """One check or status that failed."""

    id: str
    text: str
    name: str


@dataclass(frozen=True)
class Build:
    """What CI says of the head of the default branch, by the names of its checks and statuses."""

    branch: str
    commit: str
    message: str
    url: str
    red: dict[str, int]
    """With the id of each result."""
    pending: frozenset[str]
    green: frozenset[str]


class Checks:
    def __init__(self, api: GitHubApi) -> None:
        self._api, self._repo = api, api.repo
        self._purpose = f"show the CI results of {api.repo}"

    def build(self) -> Build:
        branch = self._api.get("", f"show {self._repo}").data["default_branch"]
        head = self._api.get(f"/branches/{quote(branch)}", f"show {branch} of {self._repo}").data["commit"]
        results = self._outcomes(head["sha"])
        red = {name: id for name, state, id in results if state in _RED}
        pending = frozenset(name for name, state, _ in results if state == "pending")
        # Two workflows may each have a job of one name.
        green = frozenset(name for name, state, _ in results if state == "success").difference(red, pending)
        message = _clip(head["commit"]["message"], ANNOTATION_CHARACTERS).partition("\n")[0]
        return Build(branch, head["sha"], message, head["html_url"], red, pending, green)

    def passed(self, sha: str) -> set[str]:
        """The checks and statuses that are green on a commit. None are, on one that is gone."""
        try:
            results = self._outcomes(sha)
        except Refusal as refusal:
            if refusal.status != 422:
                raise
            return set()
        others = {name for name, state, _ in results if state != "success"}
        return {name for name, _, _ in results} - others

    def _outcomes(self, sha: str) -> list[tuple[str, str, int]]:
        runs, statuses = self._runs(sha), self._statuses(sha)
        return [
            *((readable(one["name"]), one["conclusion"] or "pending", one["id"]) for one in runs),
            *((readable(one["context"]), one["state"], one["id"]) for one in statuses),
        ]

    def failures(self, sha: str) -> list[Red]:
        return [*self._failed_checks(sha), *self._failed_statuses(sha)]

    def _failed_checks(self, sha: str) -> Iterator[Red]:
        for run in self._runs(sha):
            if run["conclusion"] in _RED:
                name = readable(run["name"])
                lines = [f'Check "{name}": {run["conclusion"]}']
                if output := run.get("output"):
                    summary = "\n".join(filter(None, (output["title"], output["summary"])))
                    lines.append(_clip(summary, SUMMARY_CHARACTERS))
                    lines += self._annotations(run["id"]) if output["annotations_count"] else []
                if "run_id" in run or (run.get("app") or {}).get("slug") == "github-actions":
                    lines.append(self._log(run))
                yield Red(f"check:{sha}:{run['id']}", "\n".join(filter(None, lines)), name)

    def _log(self, job: Json) -> str:
        """An ordinary step's check says only that it exited with 1."""
        key = (self._api.url, self._repo, job["id"])
        if (text := _logs.get(key)) is None:
            try:
                text = end_of_log(self._api, job["id"])
            except Failure as failure:
                ended = dt.datetime.fromisoformat(job["completed_at"]).timestamp()
                if isinstance(failure, Unavailable) and time.time() < ended + WAIT_FOR_LOG:
                    raise
                text = f"Its log could not be read. {failure}"
                if isinstance(failure, Refusal):
                    return text  # The token may yet be given the permission.
            if len(_logs) >= REMEMBERED_LOGS:
                _logs.clear()
            _logs[key] = text
        return text

    def _annotations(self, run: int) -> list[str]:
        notes = self._api.get(
            f"/check-runs/{run}/annotations", "show a check's annotations", per_page=PAGE
        ).data
        failures_first = sorted(notes, key=lambda note: note["annotation_level"] != "failure")
        return [
            _clip(f"{note['path']}:{note['start_line']}: {note['message']}", ANNOTATION_CHARACTERS)
            for note in failures_first[:ANNOTATIONS]
        ]

    def _failed_statuses(self, sha: str) -> Iterator[Red]:
        for status in self._statuses(sha):
            if status["state"] in _RED:
                text = f'Status "{status["context"]}": {status["state"]}\n{status["description"] or ""}'
                name = status["context"]
                yield Red(f"status:{sha}:{name}", _clip(text, SUMMARY_CHARACTERS), readable(name))

    def _runs(self, sha: str) -> list[Json]:
        """No fine-grained token may read a private repository's checks. A job has its check's id and name."""
        if (checks := self._results(f"/commits/{sha}/check-runs", "check_runs")) is not None:
            return checks
        if (runs := self._results("/actions/runs", "workflow_runs", head_sha=sha)) is None:
            _warn_once(self._repo, "checks", "Actions")
        latest = {
            (run["workflow_id"], run["event"]): run["id"] for run in sorted(runs or (), key=itemgetter("id"))
        }
        jobs = (self._api.all(f"/actions/runs/{id}/jobs", self._purpose, "jobs") for id in latest.values())
        return [job for of_run in jobs for job in of_run]

    def _statuses(self, sha: str) -> list[Json]:
        if (statuses := self._results(f"/commits/{sha}/status", "statuses")) is None:
            _warn_once(self._repo, "statuses", "Commit statuses")
        return statuses or []

    def _results(self, path: str, kind: str, head_sha: str | None = None) -> list[Json] | None:
        """None for a token that may not read this kind."""
        query: Json = {"head_sha": head_sha} if head_sha else {}
        try:
            return self._api.all(path, self._purpose, kind, **query)
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return None


def _clip(text: str, limit: int) -> str:
    # First, as half a secret would not be recognised.
    return cut(readable(text).strip(), limit)


@cache
def _warn_once(repo: str, kind: str, permission: str) -> None:
    log.warning(
        "GITHUB_TOKEN may not read the %s of %s, so red ones go unseen. Give it %s: read.",
        kind,
        repo,
        permission,
    )
