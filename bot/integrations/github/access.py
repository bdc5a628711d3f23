"""Finds out what GITHUB_TOKEN may do in a repository, without changing anything there.

A repository's `permissions` describe the token's account. A fine-grained token's own can only be tried.
"""

from agents.base import Failure
from bot.integrations.errors import Refusal
from bot.integrations.github.api import GitHubApi


def require_permissions(api: GitHubApi, commit: str, files_issues: bool) -> None:
    needed = {
        "Pull requests: read and write": _may_create(api, "/pulls"),
        "Issues: read and write": not files_issues or _may_create(api, "/issues"),
        "Issues: read": files_issues or _may_read(api, "/issues"),
        "Actions: read": _may_read(api, "/actions/runs"),
        "Commit statuses: read": _may_read(api, f"/commits/{commit}/status"),
    }
    if lacking := [permission for permission, granted in needed.items() if not granted]:
        raise Failure(
            f"GITHUB_TOKEN lacks {'; '.join(lacking)}. Add that under the token's repository permissions, "
            "or use a classic token with the repo scope."
        )


def limits(api: GitHubApi, commit: str) -> list[str]:
    found, scopes = [], api.send("GET", "", f"show {api.repo}").scopes
    if not _may_read(api, f"/commits/{commit}/check-runs"):
        found.append(
            "A fine-grained token can't read checks, so only GitHub Actions and commit statuses are seen. "
            "If another app reports your CI, use a classic token with the repo scope."
        )
    if scopes is None:
        found.append("To let /ship edit .github/workflows, the token needs Workflows: read and write.")
    elif "workflow" not in scopes:
        found.append("To let /ship edit .github/workflows, add the workflow scope to the token.")
    return found


def _may_read(api: GitHubApi, path: str) -> bool:
    try:
        api.get(path, f"try {path} of {api.repo}", per_page=1)
    except Refusal as refusal:
        return _granted(refusal)
    return True


def _may_create(api: GitHubApi, path: str) -> bool:
    """Try an empty request. GitHub checks the permission first, and then refuses the request as invalid."""
    try:
        api.probe(path, f"try {path} of {api.repo}")
    except Refusal as refusal:
        return _granted(refusal)
    return True


def _granted(refusal: Refusal) -> bool:
    if refusal.status == 410:
        raise Failure("Its issues are turned off. Turn them on in its settings, or set jira or linear.")
    if refusal.status not in (403, 404, 422):
        raise refusal
    return refusal.status == 422
