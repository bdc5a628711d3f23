"""Turns the words after `/ship`, or a thread, into a task, reaching only the channel's own project."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from agents.interfaces.memory import REPLACING, Entry, Memory, Placed
from agents.records import Record
from agents.records.meeting import MAX_TITLE
from agents.records.minutes import Decision
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports.ticket_history import current_record
from agents.text import clipped
from agents.text.credentials import masked
from bot.engine import privacy
from bot.engine.core import Engine
from bot.engine.ledger import has_arrived
from bot.engine.run import Refused
from bot.integrations.project import Integrations, forge_issue_named
from bot.integrations.tracker import FullIssue, home_of
from bot.queries.memory import ProjectMemory
from bot.service import SHIP_USAGE
from bot.settings import Project
from bot.store.records import was_filed

ASKER = "Whoever asked for this: "
MAX_BACKGROUND = 8
BRANCH_PREFIX = "countersign/"

_KEY = re.compile(r"([A-Za-z][A-Za-z0-9_]+)-(\d+)")
_BASE = re.compile(r"(?i)(?<!\S)base:(\S+?)[.,;]?(?: |$|(?=\s))")


@dataclass(frozen=True)
class ThreadTicket:
    """A Slack thread as a ticket. Its credentials are masked."""

    thread: str
    """Its channel and timestamp."""
    url: str
    title: str
    text: str
    left_out: tuple[str, ...]


def task_from(engine: Engine, channel: str, words: str, base: str | None = None) -> Task:
    """Read the task that the words name or describe. Raise Refused if it may not be shipped from here."""
    integrations, memory = engine.integrations(channel), ProjectMemory(engine, channel)
    words, base = split_base(masked(words), base)
    repository, words = _choose_repository(integrations, words)
    project, (first, note) = integrations.project, _split_first_word(words)
    public = not integrations.takes_meeting_text(repository)

    # A tracker's project may have the very key that our own ids begin with.
    ours = not first.upper().startswith(f"{project.tracker_key}-") or memory.entry(first.upper())
    source, key = _named_record(memory, first) if ours else None, None
    if source and isinstance(source.record, Ticket):
        first = _require_filed(source).key
    if source and isinstance(source.record, Requirement):
        issue = FullIssue(source.id, "", source.record.text, source.record.text, (), ())
    elif key := _tracker_key(integrations, first, alone=not note):
        issue = integrations.tracker(home_of(key)).full_issue(key)
    elif named := forge_issue_named(first):
        if not (home := integrations.source(_repository_of(project, first) or repository).hosted_as):
            raise Refused(f"{repository} is not on GitHub, so it has no issues.")
        issue = integrations.tracker(home).full_issue(f"{home}#{named[1]}")
    elif not note and re.match("https?://", first):
        raise Refused(
            f"That is not a link to an issue of this project's {project.tracker_service} or GitHub."
        )
    else:
        issue, note = FullIssue("", "", words.splitlines()[0], words, (), ()), ""

    if filed_here := [entry for entry in memory.placed_as(issue.key) if isinstance(entry.record, Ticket)]:
        source = source or current_record(filed_here)
    if source:
        privacy.require_shared(engine, source.origin.channel or channel)
    if public and (source or _filed_anywhere(engine, issue.key)):
        raise Refused(
            f"{issue.key} came from a meeting, and the repository is public. To allow that, set "
            "meeting_text_in_public for it in countersign.toml."
        )
    if source and (reason := _why_not_shippable(engine, source)):
        raise Refused(f"{issue.key} can't be shipped as it stands: {reason}.")
    text = f"{issue.title}\n{issue.description}\n{note}"
    background = [] if public else _background(engine, channel, text, but=source.id if source else None)
    title = masked(issue.title)
    return Task(
        title=clipped(title, MAX_TITLE),
        description=masked(issue.description),
        comments=(*map(masked, issue.comments), *([f"{ASKER}{note}"] if note else [])),
        background=tuple(map(masked, (*issue.linked, *background))),
        source=issue.key or None,
        url=issue.url or None,
        jira=key,
        from_meetings=bool(background or source),
        repository=repository,
        branch=_branch_name(f"{key or ''} {title}"),
        base=checked_base(integrations, repository, base),
        built_on=(source.ref,) if source else (),
    )


def task_from_thread(
    engine: Engine, channel: str, discussion: ThreadTicket, repository: str, note: str, base: str | None
) -> Task:
    """Make a task of a thread that has passed `require_thread_may_reach`. The note says what is wanted."""
    title = note.partition("\n")[0] or discussion.title
    return Task(
        title=clipped(title, MAX_TITLE),
        description=discussion.text,
        comments=(f"{ASKER}{note}",) if note else (),
        background=tuple(map(masked, _background(engine, channel, f"{discussion.text}\n{note}"))),
        source="Slack thread",
        url=discussion.url,
        thread=discussion.thread,
        left_out=discussion.left_out,
        from_meetings=True,
        repository=repository,
        branch=_branch_name(title),
        base=checked_base(engine.integrations(channel), repository, base),
    )


def require_thread_may_leave(engine: Engine, channel: str) -> None:
    """Refuse a private channel's thread. Its authors did not write it for a pull request."""
    if privacy.is_private(engine, channel, afresh=True):
        raise Refused(
            "This channel is private, and a thread's words may end up in a pull request. Use /ship with your "
            f"own words, or add {channel} to its project's share_private in countersign.toml."
        )


def require_thread_may_reach(engine: Engine, channel: str, repository: str) -> None:
    """Refuse a thread wherever a meeting's words would be refused."""
    require_thread_may_leave(engine, channel)
    if not engine.integrations(channel).takes_meeting_text(repository):
        raise Refused(
            f"{repository} is public, and a thread's words may end up in its pull request. Use /ship with "
            "your own words, or set meeting_text_in_public for it in countersign.toml."
        )


def split_base(words: str, base: str | None = None) -> tuple[str, str | None]:
    """Return the words without any `base:BRANCH`, and the branch that they or `base` name."""
    named = list(dict.fromkeys(filter(None, (base, *_BASE.findall(words)))))
    if len(named) > 1:
        raise Refused(f"Name one base branch, not both {named[0]} and {named[1]}.")
    return _BASE.sub("", words).strip(), next(iter(named), None)


def checked_base(integrations: Integrations, repository: str, base: str | None) -> str | None:
    """Return a base as a task stores it: None for the default branch. Refuse one that can't be used."""
    if not base:
        return None
    if base.startswith(BRANCH_PREFIX):
        raise Refused(f"{base} can't be a base: I rewrite my own branches. Merge it first.")
    mirror = integrations.repository(repository).mirror
    heads = mirror.heads()
    if base not in heads.branches and not mirror.has_branch(base):
        similar = get_close_matches(base, heads.branches, n=3)
        hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
        raise Refused(f"{repository} has no branch called {clipped(masked(base), 100)}.{hint}")
    return None if base == heads.default.branch else base


def repositories_of(project: Project) -> list[str]:
    if not project.repositories:
        raise Refused("This channel's project has no repository. Add one in countersign.toml.")
    return list(project.repositories)


def _split_first_word(words: str) -> tuple[str, str]:
    """Return the first word, without Slack's brackets round a link or punctuation after it, and the rest."""
    first, rest = [*words.split(maxsplit=1), "", ""][:2]
    return first.strip("<>").partition("|")[0].rstrip(".,:"), rest


def _choose_repository(integrations: Integrations, words: str) -> tuple[str, str]:
    """Return the repository that is meant, and the words without its name."""
    repositories = repositories_of(integrations.project)
    if not words:
        raise Refused(SHIP_USAGE)
    name, rest = _split_first_word(words)
    # With only one to choose from, "api should answer 404" is a sentence.
    following = _split_first_word(rest)[0]
    ticket_follows = bool(_KEY.match(following) or re.match(r"([\w-]+/[\w.-]+)?#\d|https?://", following))
    named = name in repositories and bool(rest) and (ticket_follows or len(repositories) > 1)
    words = rest if named else words
    if home := _repository_of(integrations.project, _split_first_word(words)[0]):
        return home, words
    if named or len(repositories) == 1:
        return name if named else next(iter(repositories)), words
    raise Refused(f"Begin with the repository's name, which is one of: {', '.join(repositories)}.")


def _repository_of(project: Project, word: str) -> str | None:
    """Return the repository that an issue's name or link points into, if it says."""
    if not ((issue := forge_issue_named(word)) and (home := issue[0])):
        return None
    if not (name := project.repository_hosted_as(home)):
        raise Refused(f"{home} is not one of this project's repositories.")
    return name


def _tracker_key(integrations: Integrations, word: str, alone: bool) -> str | None:
    """Return the key that a word or link gives of an issue in the project's standalone tracker.

    A sentence may well begin with something like UTF-8, so another project's key is refused only alone.
    """
    ours, service = integrations.project.tracker_key, integrations.project.tracker_service
    linked = (
        integrations.standalone_tracker(ours).key_in(word)
        if ours and word.startswith("http") and not forge_issue_named(word)
        else None
    )
    if not (key := _KEY.fullmatch(linked or word)):
        return None
    if key[1].upper() == ours:
        return key[0].upper()
    if (alone or linked) and key[1].upper() != "REQ":
        mine = (
            f"its {service} project is {ours}" if ours else f"it has no {service} project in countersign.toml"
        )
        raise Refused(f"{key[0]} is not one of this project's tickets: {mine}.")
    return None


def _named_record(memory: Memory, word: str) -> Entry[Record] | None:
    """Return the requirement or ticket draft that the word names, if it has the form of such an id."""
    if not (named := re.fullmatch(rf"(?i)({Requirement.prefix}|{Ticket.prefix})-(\d+)", word)):
        return None
    name = f"{named[1].upper()}-{int(named[2]):03}"
    entry = memory.entry(name)
    if entry is None or entry.state != "approved":
        kind = Ticket.kind if named[1].upper() == Ticket.prefix else Requirement.kind
        raise Refused(f"There is no approved {kind} {name} that this channel can see.")
    return entry


def _require_filed(ticket: Entry[Record]) -> Placed:
    if ticket.placed is None:
        raise Refused(f"{ticket.id} has not been filed yet.")
    return ticket.placed


def _filed_anywhere(engine: Engine, key: str) -> bool:
    """Return whether the bot filed the issue. It then quotes a meeting, which this channel may not see."""
    with engine.database.read() as session:
        return was_filed(session, key)


def _why_not_shippable(engine: Engine, source: Entry[Record]) -> str | None:
    if successors := [*source.sources(*REPLACING), *source.targets("repeats")]:
        return f"{successors[0]} stands in the place of {source.id}"
    if source.stale:
        return f"it was built on {source.stale}, which has since been withdrawn or revised"
    if source.edited:
        return f"{source.id} has a new revision that waits for approval"
    if source.state != "approved":
        return f"{source.id} has been withdrawn"
    with engine.database.read() as session:
        behind = source.placed and not has_arrived(session, source.ref)
    return f"the latest revision of {source.id} has not reached it yet" if behind else None


def _background(engine: Engine, channel: str, text: str, but: str | None = None) -> list[str]:
    """Return the approved records that bear on a text and may go outside, each beginning with its id."""
    known = ProjectMemory(engine, channel, outward=True).statements(Requirement, Decision)
    return [f"{name}: {known[name]}" for name in _related(text, known) if name != but]


def _related(text: str, known: Mapping[str, str]) -> list[str]:
    """Return the ids that the text names, then those of the statements that share the most words with it."""

    def stems(text: str) -> set[str]:
        return {word[:6] for word in re.findall(r"\w{5,}", text.casefold())}

    wanted, named = stems(text), set(re.findall(r"[A-Z]+-\d+", text))
    scores = {name: (name in named, len(wanted & stems(statement))) for name, statement in known.items()}
    related = (name for name in known if scores[name] >= (False, 1))
    return sorted(related, key=scores.__getitem__, reverse=True)[:MAX_BACKGROUND]


def _branch_name(title: str) -> str:
    return BRANCH_PREFIX + "-".join([*re.findall(r"[a-z0-9]{1,20}", title.lower())[:6], secrets.token_hex(3)])
