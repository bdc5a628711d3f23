"""Reads CI results from GitHub: checks (or else Actions jobs), commit statuses, and failed jobs' logs."""

import datetime as dt
import logging
import re
import time
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from urllib.parse import quote

from agents.base import Failure, Unavailable
from agents.code.runner_output import sanitised
from agents.text import cut
from bot.integrations.errors import Refusal
from bot.integrations.forge import Build, FailedCheck
from bot.integrations.github.api import PAGE, GitHubApi
from bot.integrations.http import TIMEOUT, Json, host, no_answer

SUMMARY_CHARACTERS = 1500
ANNOTATIONS = 10
ANNOTATION_CHARACTERS = 300
WAIT_FOR_LOG = 15 * 60
"""Seconds to keep trying after a job ends. Logs are on another host, which a firewall may block for good."""
REMEMBERED_LOGS = 200
LOG_LINES = 40
LOG_LINE_CHARACTERS = 300
LOG_CHARACTERS = 3000
LOG_KEPT_BYTES = 2**19
LOG_SECONDS = 60

_STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
# Under a step's command, the runner lists its script and its environment.
_STEP = re.compile(r"(?ms)^##\[group\](Run [^\n]*).*?^##\[endgroup\]")
_RED = ("failure", "error", "timed_out", "startup_failure")

log = logging.getLogger(__name__)

# A finished job's log never changes, and a red pull request is looked at in every poll.
_logs: dict[tuple[str, str, int], str] = {}


class GitHubChecks:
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

    def passed(self, commit: str) -> set[str]:
        try:
            results = self._outcomes(commit)
        except Refusal as refusal:
            if refusal.status != 422:
                raise
            return set()
        others = {name for name, state, _ in results if state != "success"}
        return {name for name, _, _ in results} - others

    def _outcomes(self, commit: str) -> list[tuple[str, str, int]]:
        runs, statuses = self._runs(commit), self._statuses(commit)
        return [
            *((sanitised(one["name"]), one["conclusion"] or "pending", one["id"]) for one in runs),
            *((sanitised(one["context"]), one["state"], one["id"]) for one in statuses),
        ]

    def failures(self, commit: str) -> list[FailedCheck]:
        return [*self._failed_checks(commit), *self._failed_statuses(commit)]

    def _failed_checks(self, commit: str) -> Iterator[FailedCheck]:
        for run in self._runs(commit):
            if run["conclusion"] in _RED:
                name = sanitised(run["name"])
                lines = [f'Check "{name}": {run["conclusion"]}']
                if output := run.get("output"):
                    summary = "\n".join(filter(None, (output["title"], output["summary"])))
                    lines.append(_clip(summary, SUMMARY_CHARACTERS))
                    lines += self._annotations(run["id"]) if output["annotations_count"] else []
                if "run_id" in run or (run.get("app") or {}).get("slug") == "github-actions":
                    lines.append(self._log(run))
                yield FailedCheck(f"check:{commit}:{run['id']}", "\n".join(filter(None, lines)), name)

    def _log(self, job: Json) -> str:
        """Return the end of a job's log, as an ordinary step's check says only that it exited with 1."""
        key = (self._api.url, self._repo, job["id"])
        if (text := _logs.get(key)) is None:
            try:
                text = _end_of_log(self._api, job["id"])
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

    def _failed_statuses(self, commit: str) -> Iterator[FailedCheck]:
        for status in self._statuses(commit):
            if status["state"] in _RED:
                text = f'Status "{status["context"]}": {status["state"]}\n{status["description"] or ""}'
                name = status["context"]
                yield FailedCheck(f"status:{commit}:{name}", _clip(text, SUMMARY_CHARACTERS), sanitised(name))

    def _runs(self, commit: str) -> list[Json]:
        """Return the commit's checks, or else its Actions jobs, which have their checks' ids and names.

        No fine-grained token may read a private repository's checks.
        """
        if (checks := self._results(f"/commits/{commit}/check-runs", "check_runs")) is not None:
            return checks
        if (runs := self._results("/actions/runs", "workflow_runs", head_sha=commit)) is None:
            _warn_once(self._repo, "checks", "Actions")
        latest = {
            (run["workflow_id"], run["event"]): run["id"] for run in sorted(runs or (), key=itemgetter("id"))
        }
        jobs = (self._api.all(f"/actions/runs/{id}/jobs", self._purpose, "jobs") for id in latest.values())
        return [job for of_run in jobs for job in of_run]

    def _statuses(self, commit: str) -> list[Json]:
        if (statuses := self._results(f"/commits/{commit}/status", "statuses")) is None:
            _warn_once(self._repo, "statuses", "Commit statuses")
        return statuses or []

    def _results(self, path: str, kind: str, head_sha: str | None = None) -> list[Json] | None:
        """Return the results of one kind, or None if the token may not read them."""
        query: Json = {"head_sha": head_sha} if head_sha else {}
        try:
            return self._api.all(path, self._purpose, kind, **query)
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return None


def _clip(text: str, limit: int) -> str:
    # Masked before it is cut, as half a secret would not be recognised.
    return cut(sanitised(text).strip(), limit)


@cache
def _warn_once(repo: str, kind: str, permission: str) -> None:
    log.warning(
        "GITHUB_TOKEN may not read the %s of %s, so red ones go unseen. Give it %s: read.",
        kind,
        repo,
        permission,
    )


def _end_of_log(api: GitHubApi, job: int) -> str:
    """Return the lines up to a job's last error. What follows that is the runner tidying up."""
    purpose = "show a job's log"
    text = _download(api.location(f"/actions/jobs/{job}/logs", purpose), purpose)
    if (error := text.rfind("##[error]")) >= 0:
        text = text[:error] + text[error:].partition("\n")[0]
    # Masked before it is cut, as half a secret would not be recognised.
    text = sanitised(_STEP.sub(r"\1", _STAMP.sub("", text.replace("\r\n", "\n"))))
    lines = [
        line[:LOG_LINE_CHARACTERS] for line in re.sub(r"##\[\w+\]", "", text).splitlines() if line.strip()
    ]
    lines = lines[-LOG_LINES:]
    while sum(map(len, lines)) > LOG_CHARACTERS:
        del lines[0]
    return "\n".join(lines)


def _download(url: str, purpose: str) -> str:
    """Return the end of the file. The address is permission enough, so no token is sent, even .netrc's."""
    import requests

    kept, whole, give_up = b"", True, time.monotonic() + LOG_SECONDS
    try:
        with requests.get(url, auth=lambda request: request, stream=True, timeout=TIMEOUT) as response:
            if response.status_code != 200:
                raise Unavailable(f"{host(url)} failed to {purpose} ({response.status_code}).")
            for chunk in response.iter_content(LOG_KEPT_BYTES):
                whole = whole and len(kept) + len(chunk) <= LOG_KEPT_BYTES
                kept = (kept + chunk)[-LOG_KEPT_BYTES:]
                if time.monotonic() > give_up:
                    raise Failure(f"It took over {LOG_SECONDS} s to download.")
    except requests.RequestException as error:
        raise no_answer(host(url), "the network", purpose, error, writing=False) from None
    return (kept if whole else kept.partition(b"\n")[2]).decode(errors="replace")
