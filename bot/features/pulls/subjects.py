"""Works out which issues and records a pull request is for."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records.minutes import Action, Decision
from agents.records.pull import claims_in, names_in
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from bot.features.pulls.repository import MAX_DESCRIPTION, is_ours
from bot.features.pulls.reverts import is_revert
from bot.integrations.forge import PullDetails
from bot.queries.named_issues import key_in
from bot.settings import Project
from bot.store.tables import RecordRow

DIGITS = {kind.prefix: 3 for kind in (Requirement, Action, Ticket, Decision)} | {"ADR": 4}
"""How many digits each of our own names is padded to."""
GROUNDS = (f"{Decision.prefix.lower()}-", "adr-")


def subjects_of(pull: PullDetails, repo: str, projects: Sequence[Project]) -> set[str]:
    """Return the keys and ids that it names, in lower case.

    If its title, its branch or a word such as "fixes" says what it is for, other work that it mentions is
    left out. A bot's mentions never count, as it quotes other projects' change logs. A revert is only for
    what it says that it fixes, as its title and its branch name the work that it undoes.
    """
    if is_ours(pull) or (pull.stranger and pull.state != "merged"):
        return set()
    description = pull.description[:MAX_DESCRIPTION]
    if is_revert(pull, repo):
        return set(_in_full(claims_in("", "", description), repo, projects))
    words = pull.title, pull.branch, description
    claimed = set(_in_full(claims_in(*words), repo, projects))
    if pull.by_bot:
        return claimed
    mentioned = set(_in_full(names_in(*words), repo, projects))
    grounds = {name for name in mentioned if name.startswith(GROUNDS)}
    return claimed | grounds if claimed - grounds else mentioned


def shipped_for(session: Session, pull: PullDetails) -> set[str]:
    """Return the key or id that `/ship` was given, in lower case, if it opened this pull request."""
    return {task.source.lower() for task in _tasks(session, pull) if task.source}


def is_hotfix(session: Session, pull: PullDetails) -> bool:
    """Return whether `/ship` opened it, and was told to merge into the branch that it goes into."""
    return not pull.into_default and any(task.base == pull.into for task in _tasks(session, pull))


def _tasks(session: Session, pull: PullDetails) -> list[Task]:
    if not is_ours(pull):
        return []
    its = RecordRow.kind == Task.kind, RecordRow.body["branch"].as_string() == pull.branch
    return list(map(Task.model_validate, session.scalars(select(RecordRow.body).where(*its))))


def _in_full(names: Iterable[str], repo: str, projects: Sequence[Project]) -> Iterator[str]:
    for name in names:
        prefix, _, number = name.rpartition("-")
        if prefix in DIGITS and number.isdecimal():
            yield f"{prefix}-{int(number):0{DIGITS[prefix]}}".lower()
        keys = (key_in(project, name, project.repository_hosted_as(repo) or "") for project in projects)
        yield from (key.lower() for key in keys if key)
