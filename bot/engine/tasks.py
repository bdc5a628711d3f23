"""Turns the words after `/ship` into a task, reaching only what belongs to the channel's project."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from agents.meeting import MAX_TITLE
from agents.records import Ref
from agents.ship.task import Task
from agents.text import clipped
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.services.outside import Outside
from bot.services.tickets import Ticket
from bot.store import records
from bot.store.tables import RecordRow

USAGE = "Name a ticket, a GitHub issue or a requirement, or write a sentence: /ship TASK-1234"
BACKGROUND = 8

_ISSUE = re.compile(r"(?:([\w-]+/[\w.-]+))?#(\d+)|https?://[^/]+/([\w-]+/[\w.-]+)/issues/(\d+)(?:[/?#].*)?")
_KEY = re.compile(r"([A-Za-z][A-Za-z0-9_]+)-(\d+)")


@dataclass(frozen=True)
class _Known:
    """An approved requirement or decision."""

    ref: Ref
    text: str

    @classmethod
    def of(cls, row: RecordRow) -> "_Known":
        return cls(Ref(id=row.name, hash=row.hash), row.body["text"])


def task_from(engine: Engine, channel: str, words: str, readable: Collection[str]) -> Task:
    """`readable` are the channels whose approved records may be shown in this one."""
    outside = engine.outside(channel)
    repository, words = _repository(outside, words.strip())
    first, note = _split(words)
    public = not outside.takes_meeting_text(repository)
    with engine.database.read() as session:
        known = [_Known.of(row) for row in records.approved(session, readable, ("requirement", "decision"))]

    built_on: tuple[Ref, ...] = ()
    if jira := _jira_key(outside, first, alone=not note):
        ticket = outside.jira().ticket(jira)
    elif issue := _ISSUE.fullmatch(first):
        if not (github := outside.github(repository)):
            raise Refused(f"{repository} is not on GitHub, so it has no issues.")
        ticket = github.ticket(int(issue[2] or issue[4]))
    elif re.fullmatch(r"(?i)REQ-\d+", first):
        requirement = _requirement(first, known, public)
        ticket = Ticket(requirement.ref.id, "", requirement.text, requirement.text, (), ())
        built_on = (requirement.ref,)
    elif not note and re.match("https?://", first):
        raise Refused("That is not a link to an issue of this project's Jira or GitHub.")
    else:
        ticket, note = Ticket("", "", words.splitlines()[0], words, (), ()), ""

    related = [] if public else _bearing_on(f"{ticket.title}\n{ticket.description}\n{note}", known)
    background = [f"{one.ref.id}: {one.text}" for one in related if one.ref not in built_on]
    return Task(
        title=clipped(ticket.title, MAX_TITLE),
        description=ticket.description,
        comments=(*ticket.comments, *([f"Whoever asked for this: {note}"] if note else [])),
        background=(*ticket.linked, *background),
        source=ticket.key or None,
        url=ticket.url or None,
        jira=jira,
        from_meetings=bool(background or built_on),
        repository=repository,
        branch=_branch(f"{jira or ''} {ticket.title}"),
        built_on=built_on,
    )


def _split(words: str) -> tuple[str, str]:
    """The first word, without Slack's brackets round a link or any punctuation after it, and the rest."""
    first, rest = [*words.split(maxsplit=1), "", ""][:2]
    return first.strip("<>").partition("|")[0].rstrip(".,:"), rest


def _repository(outside: Outside, words: str) -> tuple[str, str]:
    """Which one is meant, and the words without its name."""
    repositories = outside.project.repositories
    if not repositories:
        raise Refused("This channel's project has no repository. Add one in countersign.toml.")
    if not words:
        raise Refused(USAGE)
    name, rest = _split(words)
    # With only one to choose from, "api should answer 404" is a sentence.
    ticket_follows = any(
        pattern.match(_split(rest)[0]) for pattern in (_KEY, _ISSUE, re.compile("https?://"))
    )
    named = name in repositories and bool(rest) and (ticket_follows or len(repositories) > 1)
    words = rest if named else words
    if (issue := _ISSUE.fullmatch(_split(words)[0])) and (home := issue[1] or issue[3]):
        for name, source in repositories.items():
            if (source.github or "").lower() == home.lower():
                return name, words
        raise Refused(f"{home} is not one of this project's repositories.")
    if named or len(repositories) == 1:
        return name if named else next(iter(repositories)), words
    raise Refused(f"Begin with the repository's name, which is one of: {', '.join(repositories)}.")


def _jira_key(outside: Outside, word: str, alone: bool) -> str | None:
    """A sentence may well begin with something like UTF-8, so another project's key is refused only alone."""
    ours = outside.project.jira
    linked = (
        outside.jira().key_in(word)
        if ours and word.startswith("http") and not _ISSUE.fullmatch(word)
        else None
    )
    if not (key := _KEY.fullmatch(linked or word)):
        return None
    if key[1].upper() == ours:
        return key[0].upper()
    if (alone or linked) and key[1].upper() != "REQ":
        mine = f"its Jira project is {ours}" if ours else "it has no Jira project in countersign.toml"
        raise Refused(f"{key[0]} is not one of this project's tickets: {mine}.")
    return None


def _requirement(word: str, known: list[_Known], public: bool) -> _Known:
    name = f"REQ-{int(word[4:]):03}"
    requirement = next((one for one in known if one.ref.id == name), None)
    if requirement is None:
        raise Refused(f"There is no approved requirement {name} that this channel can see.")
    if public:
        raise Refused(
            f"{name} came from a meeting, and the repository is public. To allow that, set "
            "meeting_text_in_public for it in countersign.toml."
        )
    return requirement


def _bearing_on(text: str, known: list[_Known]) -> list[_Known]:
    """Those that it names, then those that share the most words with it."""

    def stems(text: str) -> set[str]:
        return {word[:6] for word in re.findall(r"\w{5,}", text.casefold())}

    wanted, named = stems(text), set(re.findall(r"[A-Z]+-\d+", text))
    scores = {one: (one.ref.id in named, len(wanted & stems(one.text))) for one in known}
    return sorted((one for one in known if scores[one] >= (False, 1)), key=scores.__getitem__, reverse=True)[
        :BACKGROUND
    ]


def _branch(title: str) -> str:
    return "countersign/" + "-".join(
        [*re.findall(r"[a-z0-9]{1,20}", title.lower())[:6], secrets.token_hex(3)]
    )
