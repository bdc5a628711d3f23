"""Pushes a finished branch, opens its pull request, and tells Jira.

The branch's name is unique to its run and serves as the marker. Each part looks before it acts, so that
doing it all again completes an attempt that was cut short, or brings the pull request up to date.
"""

from agents.base import Failure, require_alive
from agents.records.pull_request import PullRequest
from bot.integrations.errors import repeatable
from bot.integrations.github.forge import TIMEOUT
from bot.integrations.our_pulls import BEGIN, END, LABEL, already_open, rewrite
from bot.integrations.project import Integrations


class Delivery:
    action = "pushes the branch, with a draft pull request if the repository is on GitHub"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: PullRequest, marker: str) -> str:
        repository, github = (
            integrations.repository(record.repository),
            integrations.github(record.repository),
        )
        pull = github.find_pull(record.branch) if github else None
        if pull and pull.state != "open":
            raise Failure(f"The pull request has been {pull.state}, so nothing was pushed.")
        if record.from_meetings and not integrations.takes_meeting_text(record.repository):
            raise Failure(
                "The repository has become public, and this work draws on meetings. Nothing was pushed."
            )
        head = repository.build(record.base, record.changes)
        require_alive(integrations.alive)
        repository.mirror.push(head, record.branch, record.base)
        if github is None:
            return f"branch {record.branch} in {integrations.source(record.repository).path}"
        body = f"{BEGIN}\n{record.body}\n{END}"
        if pull is None:
            require_alive(integrations.alive)
            pull = github.open_pull(record.branch, record.base.branch, record.title, body)
        else:
            rewrite(github, pull, body)
        with already_open(pull):
            github.label(pull.number, LABEL)
            if record.jira:
                _tell_jira(integrations, record.jira, pull.url, record.title)
        return pull.url

    def find(self, integrations: Integrations, record: PullRequest, marker: str) -> str | None:
        repository, github = (
            integrations.repository(record.repository),
            integrations.github(record.repository),
        )
        pushed = repository.mirror.remote_head(record.branch) == repository.build(record.base, record.changes)
        arrived = pushed and (github is None or github.find_pull(record.branch))
        return self.update(integrations, record, marker) if arrived else None

    def update(self, integrations: Integrations, record: PullRequest, receipt: str) -> str:
        with repeatable():
            return self.apply(integrations, record, record.branch)


def _tell_jira(integrations: Integrations, key: str, url: str, title: str) -> None:
    jira = integrations.jira()
    jira.link(key, url, title)
    if integrations.project.jira_transition:
        jira.transition(key, integrations.project.jira_transition)
