"""What CI says of a repository's commits, through GitHub's checks and statuses."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from agents.review.output import readable
from agents.text import cut
from bot.services.github_api import PAGE, GitHubApi
from bot.services.tickets import Json, Refusal

SUMMARY_CHARACTERS = 1500
ANNOTATIONS = 10
ANNOTATION_CHARACTERS = 300

_RED = ("failure", "error", "timed_out", "startup_failure")

log = logging.getLogger(__name__)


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
        runs = self._results(f"/commits/{sha}/check-runs", "check_runs")
        statuses = self._results(f"/commits/{sha}/status", "statuses")
        return [
            *((readable(one["name"]), one["conclusion"] or "pending", one["id"]) for one in runs),
            *((readable(one["context"]), one["state"], one["id"]) for one in statuses),
        ]

    def failures(self, sha: str) -> list[Red]:
        return [*self._failed_checks(sha), *self._failed_statuses(sha)]

    def _failed_checks(self, sha: str) -> Iterator[Red]:
        for run in self._results(f"/commits/{sha}/check-runs", "check_runs"):
            if run["conclusion"] in _RED:
                output = run["output"]
                summary = "\n".join(filter(None, (output["title"], output["summary"])))
                name = readable(run["name"])
                lines = [f'Check "{name}": {run["conclusion"]}', _clip(summary, SUMMARY_CHARACTERS)]
                lines += self._annotations(run["id"]) if output["annotations_count"] else []
                yield Red(f"check:{sha}:{run['id']}", "\n".join(filter(None, lines)), name)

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
        for status in self._results(f"/commits/{sha}/status", "statuses"):
            if status["state"] in _RED:
                text = f'Status "{status["context"]}": {status["state"]}\n{status["description"] or ""}'
                name = status["context"]
                yield Red(f"status:{sha}:{name}", _clip(text, SUMMARY_CHARACTERS), readable(name))

    def _results(self, path: str, kind: str) -> list[Json]:
        """Nothing, for a token that may not read this kind."""
        try:
            return self._api.all(path, f"show the CI results of {self._repo}", within=kind)
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            _warn_once(self._repo, kind)
            return []


def _clip(text: str, limit: int) -> str:
    # First, as half a secret would not be recognised.
    return cut(readable(text).strip(), limit)


@cache
def _warn_once(repo: str, kind: str) -> None:
    log.warning(
        "GITHUB_TOKEN may not read the %s of %s, so red ones go unseen.", kind.replace("_", " "), repo
    )
