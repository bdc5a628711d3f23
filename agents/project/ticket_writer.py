"""Drafts the ticket for an approved requirement or action. A model words it, and code fills in the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from agents.base import Agent, Capabilities, Context, Failure, NothingToDo
from agents.interfaces.memory import Entry, Memory
from agents.interfaces.tracker import Tracker, dropped
from agents.meetings.material import glossary, numbered
from agents.records import Option, Record
from agents.records.item import Item
from agents.records.minutes import Action
from agents.records.requirement import Priority, Requirement
from agents.records.ticket import MAX_CRITERIA, MAX_CRITERION, MAX_TITLE, PRIVATE, UNSAID, Ticket
from agents.records.ticket_fields import TYPES, proposed, type_for
from agents.records.transcript import Line
from agents.reports.ticket_history import inherited, latest, ticket_of
from agents.text import clipped
from agents.text.figures import unsaid
from agents.text.markdown import flat

PLAIN_TITLE = 120
NOWHERE = (
    "This project's repositories on GitHub are public, and a ticket quotes the meeting. Give the project "
    "a tracker in countersign.toml, or set meeting_text_in_public for a repository."
)


class TicketReply(BaseModel):
    title: str
    criteria: list[str]


@dataclass(frozen=True)
class Words:
    title: str
    criteria: tuple[str, ...]
    warnings: tuple[str, ...] = ()


class TicketWriter(Agent[Item, Ticket]):
    name = "ticket_writer"
    group = "project"
    title = "Ticket"
    produces = (Ticket,)
    tier = "quick"
    reply = TicketReply

    def takes(self, subject: Item, has: Capabilities) -> bool:
        return has.tracker and _nature(subject) in TYPES

    def run(self, subject: Item, ctx: Context) -> Sequence[Ticket]:
        return [_draft(subject, ctx, lambda source: _ask(subject, source, ctx))]

    def run_offline(self, subject: Item, ctx: Context) -> Sequence[Ticket]:
        return [_draft(subject, ctx, lambda _: _plain(subject))]


def _nature(item: Item) -> str:
    return f"{item.type} {item.kind}" if isinstance(item, Requirement) else item.kind


def _draft(item: Item, ctx: Context, word: Callable[[Entry[Record]], Words]) -> Ticket:
    source, tracker = ctx.use(Memory).entry(ctx.step.source.id), ctx.project.tracker()
    if source is None:
        raise NothingToDo
    if tracker is None:
        why = PRIVATE.format(channel=ctx.run.origin.channel) if ctx.project.private else NOWHERE
        # Make ticket has failed. A requirement goes without, and its card gives the reason.
        raise (Failure if isinstance(item, Action) else NothingToDo)(why)
    ranked = source.note(Priority)
    level = item.priority or (ranked.level if ranked else None) if isinstance(item, Requirement) else None
    assignee, due = (_assignee(item, tracker, ctx), item.due) if isinstance(item, Action) else (None, None)
    forms = tuple(proposed(form, level, assignee, due) for form in tracker.forms())
    own = ticket_of(source, ctx.use(Memory))
    words = (None if ctx.step.remarks else _reusable_words(item, own)) or word(source)
    ticket = Ticket(
        title=words.title,
        criteria=words.criteria,
        warnings=words.warnings,
        type=type_for(_nature(item), forms),
        forms=forms,
        people=tuple(tracker.people()),
        source=source.id,
        statement=item.text,
        nature=_nature(item),
        level=level,
        evidence=item.evidence,
        thread=ctx.run.thread_url(),
        home=tracker.home,
    )
    return _as_successor(ticket, own, inherited(source, ctx.use(Memory)), ctx)


def _assignee(action: Action, tracker: Tracker, ctx: Context) -> Option | None:
    if not (action.owner and action.owner.user):
        return None
    name = ctx.use(Memory).name_of(action.owner.user)
    account = tracker.account(action.owner.user, name)
    return Option(id=account, name=name) if account else None


def _reusable_words(item: Item, own: Entry[Ticket] | None) -> Words | None:
    """Return the wording that people approved or edited, if only the priority, owner or date has changed."""
    if not (own and own.stale and own.record.statement == item.text):
        return None
    if own.state != "approved" and not (own.state == "draft" and own.provenance.editor):
        return None
    doubts = tuple(warning for warning in own.record.warnings if warning.startswith(UNSAID))
    return Words(own.record.title, own.record.criteria, doubts)


def _plain(item: Item) -> Words:
    criteria = (clipped(item.text, MAX_CRITERION),) if isinstance(item, Requirement) else ()
    return Words(clipped(item.text.rstrip(".") or item.text, PLAIN_TITLE), criteria)


def _ask(item: Item, source: Entry[Record], ctx: Context) -> Words:
    lines = [
        Line(
            n=one.line,
            speaker=one.speaker,
            start=one.start,
            end=one.end,
            text=one.quote,
            from_notes=one.from_notes,
        )
        for one in sorted(item.evidence, key=lambda one: one.line)
    ]
    reply = ctx.ask(
        TicketReply,
        nature=_nature(item),
        statement=flat(item.text),
        transcript=numbered(lines),
        glossary=glossary(ctx),
        remarks=[flat(remark.text) for remark in ctx.step.remarks],
    )
    title = clipped(reply.title, MAX_TITLE) or _plain(item).title
    criteria = tuple(dict.fromkeys(clipped(one, MAX_CRITERION) for one in reply.criteria if one.strip()))
    # Once a person has edited the statement, a figure in the quotes may be the very one that they corrected.
    quoted = [] if source.provenance.editor else lines
    said = " ".join((*(line.text for line in quoted), item.text))
    speakers = [line.speaker for line in lines if line.speaker]
    numbers = clipped(", ".join(unsaid("; ".join((title, *criteria[:MAX_CRITERIA])), said, speakers)))
    doubt = f"{UNSAID} {source.id}{' or its quotes' * bool(quoted)}: {numbers}."
    return Words(title, criteria[:MAX_CRITERIA], (doubt,) if numbers else ())


def _as_successor(
    ticket: Ticket, own: Entry[Ticket] | None, older: list[Entry[Ticket]], ctx: Context
) -> Ticket:
    """Return the ticket as the next revision of its own issue, or else of an issue that it inherits."""
    place = own and own.placed
    heir_to = next((one for one in older if one.record.home == ticket.home and _may_take(one, own)), None)
    warnings = [*ticket.warnings]
    if place and (place.done or dropped(place)):
        warnings.append(f"{place.key} is no longer open ({place.status}), and an update won't reopen it.")
    for one in older:
        if not one.placed:
            warnings.append(f"{one.id} is not known to have arrived. Look for it in {one.record.home} first.")
        elif one is not heir_to:
            warnings.append(f"{one.placed.key}, for {one.record.source}, stays open and is not changed.")
    before = heir_to and latest(heir_to, ctx.use(Memory), own.id if own else None)
    holder = own if place else heir_to
    linked = holder.record.linked if holder else None
    ticket = ticket.model_copy(
        update={
            "warnings": tuple(warnings),
            "updates": heir_to.placed.key if heir_to and heir_to.placed and not linked else None,
            "mentions": (before.mention("revises"),) if before else (),
        }
    )
    earlier = own or before
    ticket = _with_earlier_choices(ticket, earlier.record) if earlier else ticket.filled_in()
    return ticket.linked_to(linked.model_copy(update={"comment": True})) if linked else ticket


def _may_take(older: Entry[Ticket], own: Entry[Ticket] | None) -> bool:
    return not (own and own.placed) or bool(older.placed and older.placed.key == own.placed.key)


def _with_earlier_choices(ticket: Ticket, earlier: Ticket) -> Ticket:
    """Fill in the ticket with what people chose for the earlier one, as far as the source has not changed it
    since.
    """
    if earlier.home != ticket.home:
        return ticket.filled_in()
    kind, was = ticket.type, earlier.type
    if kind and was and earlier.nature == ticket.nature and kind.allows(was.value):
        ticket = ticket.model_copy(update={"type": kind.set_to(was.value)})
    return ticket.filled_in(earlier.fields, over=earlier.form.fields)


ticket_writer = TicketWriter()
