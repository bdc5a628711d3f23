"""Pushes a finished branch, opens its pull request, and links its issue to that.

The branch's name is unique to its run and serves as the marker. Each part looks before it acts, so that
doing it all again completes an attempt that was cut short, or brings the pull request up to date.
"""

from agents.base import Failure, require_alive
from agents.records.pull_request import PullRequest
from bot.integrations.errors import repeatable
from bot.integrations.forge import PullText, already_open
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations
from bot.integrations.tracker import home_of


class Delivery:
    action = "pushes the branch, with a draft pull request if the repository is on GitHub"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: PullRequest, marker: str) -> str:
        repository, forge = integrations.repository(record.repository), integrations.forge(record.repository)
        pull = forge.find_pull(record.branch)
        if pull and pull.state != "open":
            raise Failure(f"The pull request has been {pull.state}, so nothing was pushed.")
        if record.from_meetings and not integrations.takes_meeting_text(record.repository):
            raise Failure(
                "The repository has become public, and this work draws on meetings or on a Slack thread. "
                "Nothing was pushed."
            )
        head = repository.build(record.base, record.changes)
        require_alive(integrations.alive)
        repository.mirror.push(head, record.branch, record.base)
        text = PullText(record.title, record.body, draft=True)
        pull = forge.propose(record.branch, record.base.branch, text, pull)
        if record.jira and pull.number:  # A local branch has no address to link to.
            with already_open(pull):
                tracker = integrations.standalone_tracker(home_of(record.jira))
                tracker.link_pull(record.jira, pull.url, record.title)
        return pull.url

    def find(self, integrations: Integrations, record: PullRequest, marker: str) -> str | None:
        repository, forge = integrations.repository(record.repository), integrations.forge(record.repository)
        pushed = repository.mirror.remote_head(record.branch) == repository.build(record.base, record.changes)
        arrived = pushed and forge.find_pull(record.branch)
        return self.update(integrations, record, marker) if arrived else None

    def update(self, integrations: Integrations, record: PullRequest, receipt: str) -> str:
        with repeatable():
            return self.apply(integrations, record, record.branch)
