"""Gives a meeting the minute taker's title, or a person's. No agent reads it, so no step runs again."""

from agents.records.meeting import Meeting
from agents.records.minutes import Minutes
from bot.engine.editable import require_not_forgotten
from bot.engine.policy import Policy
from bot.engine.run import Refused, Run
from bot.service import Permission, Service
from bot.store import records
from bot.store.tables import RunRow
from bot.text import printable


class TitlePolicy(Policy):
    kinds = (Minutes,)

    def before_walk(self, run: Run) -> None:
        meeting = run.read(run.subject)
        if run.row.state == "forgotten":
            _erase_drafted_titles(run)
            return
        minutes = next(one for one in map(run.read, run.records.values()) if isinstance(one, Minutes))
        if isinstance(meeting, Meeting) and meeting.prefers(minutes.title):
            records.revise(run.session, run.subject, meeting.titled(printable(minutes.title)), author=None)


def _erase_drafted_titles(run: Run) -> None:
    """Erase the title from approved minutes too, as a forgotten meeting keeps none."""
    for row in run.records.values():
        if row.kind == Minutes.kind and row.body.get("title"):
            for copy in records.copies(run.session, row):
                copy.body = copy.body | {"title": ""}


def rename(service: Service, run_row: RunRow, title: str) -> None:
    """Give a meeting the viewer's title, which no draft then replaces."""
    service.require(Permission.APPROVE, run_row.channel)
    if not (title := printable(title).strip()):
        raise Refused("A meeting needs a title, so I have kept the one it had.")
    with service.engine.change(run_row.id) as run:
        if not isinstance(meeting := require_not_forgotten(run).read(run.subject), Meeting):
            raise Refused("Only a meeting has a title.")
        if records.revise(run.session, run.subject, meeting.titled(title), service.user):
            run.log(service.user, "renamed", run.subject.name)
