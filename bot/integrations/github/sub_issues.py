"""Puts an issue under a parent in the same repository, and takes it out again."""

from agents.base import Failure
from bot.integrations.errors import Refusal
from bot.integrations.github.api import GitHubApi
from bot.integrations.http import Json


def parent_named(api: GitHubApi, key: str) -> Json:
    """Return the issue that a ticket is to go under, or raise Failure if it can't."""
    parent: Json = {}
    try:
        parent = api.get(f"/issues/{key.rpartition('#')[2]}", f"show {key}").data
    except Refusal as refusal:
        if refusal.status not in (404, 410):
            raise
    if not parent or "pull_request" in parent or not api.holds(parent):
        raise Failure(f"{key} is not an issue in {api.repo}. Choose another parent with Edit.")
    if "sub_issues_summary" not in parent:
        raise Failure("This version of GitHub has no sub-issues. Clear the parent with Edit.")
    return parent


def parent_of(issue: Json) -> int | None:
    """Return the number of an issue's parent, if that is in the same repository."""
    repository, _, number = (issue.get("parent_issue_url") or "").rpartition("/issues/")
    return int(number) if repository == issue["repository_url"] else None


def put_under(api: GitHubApi, parent: int, issue: Json) -> None:
    if parent_of(issue) != parent:
        body = {"sub_issue_id": issue["id"], "replace_parent": True}
        api.send("POST", f"/issues/{parent}/sub_issues", f"put #{issue['number']} under #{parent}", body)


def take_out(api: GitHubApi, parent: int, issue: Json) -> None:
    purpose = f"take #{issue['number']} from under #{parent}"
    api.send("DELETE", f"/issues/{parent}/sub_issue", purpose, {"sub_issue_id": issue["id"]})
