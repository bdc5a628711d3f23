"""Says whether the team already has an issue, or another draft, for a ticket or a bug."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pydantic import BaseModel, Field

from agents.base import Checker, Context, Failure, Unavailable
from agents.interfaces.backlog import Backlog
from agents.interfaces.memory import Entry, Memory
from agents.interfaces.tracker import Issue
from agents.meetings.material import glossary, numbered
from agents.project import issue_candidates as issues
from agents.records import Ref, Saved
from agents.records.backlog import BacklogMatch
from agents.records.bug import Bug, UnfiledBug
from agents.records.ticket import Ticket
from agents.records.transcript import Line
from agents.text import clipped
from agents.text.markdown import flat
from agents.text.relevance import stem

KINDS: tuple[type[Ticket], ...] = (Ticket, Bug, UnfiledBug)
DRAFTS = 5
"""How many tickets that the backlog lacks are offered from this run, and how many from others."""
SHARED_WORDS = 0.6
"""The share of a title's longer words that a draft must have, to match it offline."""
NOT_COMPARED = "Not compared with the backlog."

Candidate = Issue | Entry[Ticket]


class MatchReply(BaseModel):
    # It has no prose, as a saved reply could keep a candidate's words after their meeting is forgotten.
    same: int = Field(description="The number of the candidate that is the same work, or 0.")


@dataclass
class Candidates:
    lines: Sequence[Line]
    """What was said around the ticket's quotes."""
    found: list[Candidate] = field(default_factory=list)
    searched: bool = True
    """Whether the backlog could be searched."""
    doubts: list[str] = field(default_factory=list)


class BacklogMatcher(Checker[Ticket, BacklogMatch]):
    name = "backlog_matcher"
    group = "project"
    title = "Backlog"
    produces = (BacklogMatch,)
    checks = (Ticket,)
    tier = "standard"
    reply = MatchReply

    def run(self, subject: Sequence[Saved[Ticket]], ctx: Context) -> Sequence[BacklogMatch]:
        return [_compare(draft, ctx, _ask, offline=False) for draft in subject]

    def run_offline(self, subject: Sequence[Saved[Ticket]], ctx: Context) -> Sequence[BacklogMatch]:
        return [_compare(draft, ctx, _by_rules, offline=True) for draft in subject]


def _compare(
    draft: Saved[Ticket],
    ctx: Context,
    judge: Callable[[Ticket, Candidates, Context], Candidate | None],
    offline: bool,
) -> BacklogMatch:
    ticket, stored = draft.record, ctx.use(Memory).entry(draft.ref.id)
    about = Ref(id=draft.ref.id, hash="")  # An edit does not outdate the note, but has it made anew.
    if ticket.updates or ticket.linked or (stored and stored.placed):
        return BacklogMatch(about=about, verdict="has its issue", compared=())
    candidates = _candidates(draft, ctx)
    keys = tuple(one.key for one in candidates.found if isinstance(one, Issue))
    while match := judge(ticket, candidates, ctx) if candidates.found else None:
        if not isinstance(match, Issue) or issues.still_shown(match, ctx):
            break
        candidates.found.remove(match)
    # Whoever said the key may know more than its issue tells, so a person decides.
    named = (one for one in _named(ticket, candidates, ctx) if one.open and issues.still_shown(one, ctx))
    offered = match or next(named, None)
    return BacklogMatch(
        about=about,
        verdict="match" if match else "no verdict" if offline or candidates.doubts else "new",
        issue=issues.known(offered) if isinstance(offered, Issue) else None,
        mentions=(match.mention("resembles"),) if isinstance(match, Entry) else (),
        unfiled=match.id if isinstance(match, Entry) and not match.placed else None,
        compared=keys if candidates.searched else None,
        warnings=(
            *([_warning(offered, same=bool(match))] if offered else []),
            *dict.fromkeys(candidates.doubts),
        ),
    )


def _named(ticket: Ticket, candidates: Candidates, ctx: Context) -> list[Issue]:
    """Return the candidates whose keys are in the ticket or its quotes."""
    said = "\n".join((issues.wording(ticket), *(one.quote for one in ticket.evidence)))
    return [one for one in ctx.use(Backlog).named_in(said) if one in candidates.found]


def _warning(match: Candidate, same: bool) -> str:
    if isinstance(match, Issue) and not same:
        return f"Names {match.summary}, which seems to be other work."
    if isinstance(match, Issue):
        return f"Looks like {match.summary}." + " It is closed, and linking won't reopen it." * (
            not match.open
        )
    where = (match.placed.key, match.placed.status) if match.placed else ("not filed",)
    return f"Looks like {', '.join(filter(None, (match.id, *where)))}."


def _candidates(draft: Saved[Ticket], ctx: Context) -> Candidates:
    """Return the issues that were named or read alike, and then the like tickets that the backlog lacks."""
    ticket, backlog, text = draft.record, ctx.use(Backlog), issues.wording(draft.record)
    result = Candidates(issues.lines_near(ticket, ctx))
    found: list[Issue] = []
    try:
        found += backlog.similar([text], issues.CANDIDATES, ticket.home)[0]
    except Unavailable:
        raise
    except Failure as failure:
        result.searched = False
        result.doubts.append(f"{NOT_COMPARED} {failure}")
    found[:0] = issues.named_issues((text, *ticket.criteria), result.lines, ctx)
    drafts = []
    for other in _other_tickets(draft, ctx, result.doubts):
        if issue := other.placed and backlog.issue(other.placed.key):
            found.append(issue)
        else:
            drafts.append(other)
    result.found = [*backlog.usable_for(ticket.home, found), *drafts]
    return result


def _other_tickets(draft: Saved[Ticket], ctx: Context, doubts: list[str]) -> list[Entry[Ticket]]:
    """Return the closest of the bot's own tickets, from this run and from others. They may be undecided."""
    memory, texts = ctx.use(Memory), [issues.wording(draft.record)]

    def closest(entries: Sequence[Entry[Any]]) -> list[Entry[Ticket]]:
        others = [one for one in entries if isinstance(one.record, Ticket) and one.id != draft.ref.id]
        live = [one for one in others if one.state in ("draft", "approved") and not one.stale]
        return live if len(live) <= DRAFTS else [one for one, _ in memory.nearest(texts, live, DRAFTS)[0]]

    try:
        elsewhere = memory.in_force_near(texts, DRAFTS, KINDS, KINDS)
        return [*closest(memory.of_run(ctx.run.origin.run)), *closest(elsewhere)]
    except Unavailable:
        raise
    except Failure as failure:
        doubts.append(f"{NOT_COMPARED} {failure}")
        return []


def _ask(ticket: Ticket, candidates: Candidates, ctx: Context) -> Candidate | None:
    reply = ctx.ask(
        MatchReply,
        nature=ticket.nature,
        title=flat(ticket.title),
        statement=flat(ticket.statement),
        transcript=numbered(candidates.lines),
        candidates=[f"Candidate {n} {_described(one)}" for n, one in enumerate(candidates.found, 1)],
        glossary=glossary(ctx),
    )
    if not 0 <= reply.same <= len(candidates.found):
        raise Failure("The model named an issue that it was not shown.")
    return candidates.found[reply.same - 1] if reply.same else None


def _described(one: Candidate) -> str:
    if isinstance(one, Issue):
        return issues.described(one)
    statement = clipped(one.record.statement, issues.DESCRIPTION)
    return flat(f"(another draft; {one.record.nature}): {one.record.title}. {statement}")


def _by_rules(ticket: Ticket, candidates: Candidates, ctx: Context) -> Candidate | None:
    """Return an issue that the ticket or its quotes name, or else the first whose title it mostly repeats."""
    words = _longer_words(issues.wording(ticket))

    def repeated(one: Candidate) -> bool:
        title = _longer_words(one.title if isinstance(one, Issue) else one.record.title)
        return len(title & words) >= max(2, SHARED_WORDS * len(title))

    return next(chain(_named(ticket, candidates, ctx), filter(repeated, candidates.found)), None)


def _longer_words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w{4,}", text.casefold())}


backlog_matcher = BacklogMatcher()
