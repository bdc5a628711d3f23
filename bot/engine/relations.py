"""A card's relations to other records: the links that it has, and those that approving it would make.

A later meeting replaces an earlier one, in whatever order they were uploaded or approved. Nothing is
rewritten: a link says which record is current, so withdrawing a change brings back what it replaced.
"""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace

from agents.interfaces.memory import REPLACING, Link
from agents.records import Mention
from agents.records.transcript import Evidence
from bot.engine.run import Run
from bot.store.done_day import done_day
from bot.store.links import BUILT_ON, INDEXES, was_approved
from bot.store.tables import LinkRow, RecordRow, RunRow

LABELS = {
    # From the source's side, then from the target's.
    "repeats": ("Repeats", "Said again as"),
    "revises": ("Changes", "Changed by"),
    "supersedes": ("Contradicts", "Contradicted by"),
    "closes": ("Closes", "Closed by"),
    "resembles": ("Similar to", "Similar to"),
}
APPROVED_LABELS = {"revises": ("Revises", "Revised by"), "supersedes": ("Supersedes", "Superseded by")}
ONLY_SAID = "Similar to never-approved"


@dataclass(frozen=True)
class CardRelation:
    """A link between two records, as the card of one of them shows it."""

    link: Link
    other: str
    label: str
    held: dt.date
    text: str | None
    """None if it is another channel's to show."""
    evidence: tuple[Evidence, ...] = ()
    warning: str | None = None

    @property
    def outgoing(self) -> bool:
        return self.link.target == self.other

    @property
    def binding(self) -> bool:
        """Whether it leaves only one of the two as the record."""
        return self.link.relation in ("repeats", *REPLACING)

    @property
    def effect(self) -> str | None:
        """What approving does to the other record."""
        acts = self.outgoing and self.link.relation in (*REPLACING, "closes")
        return f"{self.link.relation} {self.other}" if acts else None

    @property
    def instead(self) -> str | None:
        """What approving does, if it does not make this the record."""
        if self.link.relation == "repeats":
            return f"adds its words to the evidence for {self.other}" if self.outgoing else None
        overruled = self.link.relation in REPLACING and not self.outgoing
        return f"keeps it as history behind {self.other}" if overruled else None


def made(run: Run, row: RecordRow) -> tuple[CardRelation, ...]:
    """Return the relations that are in force, for a decided card."""
    return tuple(_stored(run, row, link, settled=True) for link in _links(run, row) if link.live)


def proposed(run: Run, row: RecordRow, mentions: Iterable[Mention]) -> tuple[CardRelation, ...]:
    """Return the relations that an undecided card would have once it is approved."""
    relations = {
        relation.other: relation for mention in mentions if (relation := _mentioned(run, row, mention))
    }
    for link in _links(run, row):
        if link.live or link.source == row.name:
            stored = _stored(run, row, link, settled=False)
            if stored.other not in relations or relations[stored.other].link != stored.link:
                relations[stored.other] = stored
    return tuple(relation for relation in relations.values() if _is_allowed(run, relation.link))


def approve(run: Run, row: RecordRow, relations: Iterable[CardRelation]) -> None:
    """Make these links, in place of any that the record had."""
    wanted = {relation.link for relation in relations if relation.link.relation != "resembles"}
    connected = _connected(run, [row.name])
    for link in list(_links(run, row)):
        shown = link.source == row.name or (link.live and link.relation in REPLACING)
        if shown and link.plain not in wanted:
            unlink(run, link)
    for new in wanted:
        _link(run, new)
    _update_derived_links(run, connected)


def withdraw(run: Run, row: RecordRow) -> None:
    """End a record's links. Its own are kept, out of force, in case it is approved again."""
    links, connected = list(_links(run, row)), _connected(run, [row.name])
    lasting = [link.plain for link in links if link.live or link.relation == "repeats"]
    inherited = list(_inherited(run, row, lasting))
    for link in links:
        if link.source == row.name:
            link.live = False
        elif not link.live or link.relation == "repeats":
            run.session.delete(link)
        run.relinked(link.source, link.target)
    for new in inherited:
        _link(run, new)
    _update_derived_links(run, connected)


def after_withdrawal(run: Run, row: RecordRow) -> list[str]:
    """Return what withdrawing the record would do to others, a sentence each."""
    if repeats := _repeats(run, row):
        return [f"{repeats[0].name} says the same, and becomes the record."]
    own = [link for link in _links(run, row) if link.live and link.source == row.name]
    said = [
        f"{link.target} is open again."
        for link in own
        if link.relation == "closes" and _is_only_ending(run, link)
    ]
    # Whatever has replaced this one inherits what it replaced.
    if not any(one.live and one.relation in REPLACING and one.target == row.name for one in _links(run, row)):
        back = (link.target for link in own if link.relation in REPLACING and _is_only_ending(run, link))
        said += [f"{name}, which it replaced, becomes current again." for name in back]
    return said


def _is_only_ending(run: Run, link: LinkRow) -> bool:
    """Return whether the link's target is on record, and nothing else has closed or replaced it."""
    target = run.graph.row(link.target)
    others = (one for one in run.graph.links(link.target) if one.live and one.source != link.source)
    ended = any(one.target == link.target and one.relation in (*REPLACING, "closes") for one in others)
    return bool(target and target.state not in ("rejected", "retired") and not ended)


def redate(run: Run, day: dt.date) -> None:
    """Change the run's date, and reverse the links by which an earlier meeting would now win."""
    connected = _connected(run, run.records)
    rows = filter(None, map(run.graph.row, connected))
    links = dict.fromkeys(link.plain for row in rows for link in _links(run, row))
    in_order = [link for link in links if link.relation in REPLACING and not _backwards(run, link)]
    run.row.held = day
    reversed_links = [link for link in in_order if _backwards(run, link)]
    for link in reversed_links:
        # Whatever had replaced the loser has to be weighed against the winner.
        for rival in [one.plain for one in run.graph.links(link.source) if one.live]:
            new = replace(rival, target=link.target)
            if rival.relation not in REPLACING or rival.source in (link.source, link.target):
                continue
            if not _backwards(run, new):
                _link(run, new)
            elif new not in reversed_links:
                reversed_links.append(new)
        _reverse(run, link)
    _update_derived_links(run, connected)


def unlink(run: Run, link: LinkRow) -> None:
    run.session.delete(link)
    run.relinked(link.source, link.target)


def _backwards(run: Run, link: Link) -> bool:
    """Return whether the link has an earlier statement replace a later one."""
    source, target = run.graph.row(link.source), run.graph.row(link.target)
    if not (source and target) or target.state == "rejected" or run.graph.source(link.source):
        return False
    return _last_said(run, target) > _last_said(run, source)


def _reverse(run: Run, link: Link) -> None:
    """Reverse a link, and open the card of the record that was approved as the winner and has now lost."""
    for stored in [one for one in run.graph.links(link.source) if one.plain == link]:
        unlink(run, stored)
    _link(run, Link(link.target, link.relation, link.source))
    loser, winner = run.graph.row(link.source), run.graph.row(link.target)
    if loser and winner and loser.state == "approved" and was_approved(winner):
        forgotten = run.session.get_one(RunRow, loser.run_id).state == "forgotten"
        loser.state = "approved" if forgotten else "open"


def _connected(run: Run, names: Iterable[str]) -> list[str]:
    """Return these records and all that are linked to them, directly or not."""
    connected = list(names)
    for name in connected:
        others = {link.other_than(name) for link in run.graph.links(name) if link.relation not in INDEXES}
        connected += sorted(others.difference(connected))
    return connected


def _update_derived_links(run: Run, names: Iterable[str]) -> None:
    """Make the links between tickets, and between ADRs, agree with those between their sources."""
    for name in _connected(run, names):
        built = [
            one.source for one in run.graph.links(name) if (one.relation, one.target) == (BUILT_ON, name)
        ]
        for row in filter(None, map(run.graph.row, built)):
            for link in _links(run, row):
                if link.source == row.name and link.live != (live := _in_force(run, row, link.plain)):
                    link.live = live
                    run.relinked(link.source, link.target)


def _in_force(run: Run, source: RecordRow, link: Link) -> bool:
    return was_approved(source) and _is_allowed(run, link)


def _is_allowed(run: Run, link: Link) -> bool:
    return link.relation not in REPLACING or run.graph.may_replace(link.source, link.target)


def _inherited(run: Run, row: RecordRow, links: list[Link]) -> Iterator[Link]:
    """Yield the links that fill a withdrawn record's gap: to its first repeat, or to what replaced it."""
    incoming = [link for link in links if link.target == row.name]
    heirs = [repeat.name for repeat in _repeats(run, row)]
    if heirs:
        yield Link(row.name, "repeats", heirs[0])
        yield from (replace(link, target=heirs[0]) for link in incoming if link.source != heirs[0])
    heirs += [link.source for link in incoming if link.relation in REPLACING]
    for link in links if heirs else ():
        if link.source == row.name and link.relation in REPLACING:
            yield replace(link, source=heirs[0])


def _repeats(run: Run, row: RecordRow) -> list[RecordRow]:
    """Return the approved records that repeat this one, oldest first."""
    links = (link for link in _links(run, row) if link.live and link.relation == "repeats")
    rows = (run.graph.row(link.source) for link in links if link.target == row.name)
    return sorted(filter(None, rows), key=lambda repeat: _when(run, repeat))


def _when(run: Run, row: RecordRow) -> tuple[dt.date, int, int]:
    return run.session.get_one(RunRow, row.run_id).held, row.run_id, row.id


def _last_said(run: Run, row: RecordRow) -> tuple[dt.date, int, int]:
    return max(_when(run, one) for one in (row, *_repeats(run, row)))


def _link(run: Run, new: Link) -> None:
    source = run.graph.row(new.source)
    if source and run.graph.row(new.target):
        run.session.merge(LinkRow(**asdict(new), live=_in_force(run, source, new)))
        run.relinked(new.source, new.target)


def _links(run: Run, row: RecordRow) -> Iterator[LinkRow]:
    links = (link for link in run.graph.links(row.name) if link.relation not in INDEXES)
    return iter(sorted(links, key=lambda link: (link.relation, link.source, link.target)))


def _stored(run: Run, row: RecordRow, link: LinkRow, settled: bool) -> CardRelation:
    name = link.other_than(row.name)
    other = run.graph.row(name)
    home = run.session.get_one(RunRow, other.run_id) if other else run.row
    record = run.read(other) if other and home.channel == run.row.channel else None
    labels = (settled and APPROVED_LABELS.get(link.relation)) or LABELS[link.relation]
    # The words that said it again, or that closed it, are evidence for this record too.
    adds = record and link.target == row.name and link.relation in ("repeats", "closes")
    return CardRelation(
        link.plain,
        name,
        labels[link.target == row.name],
        (other and done_day(run.session, other, run.read(other))) or home.held,
        record.card().text if record else None,
        record.evidence[:1] if record and adds else (),
        None if settled else _conflict(row, link.plain),
    )


def _mentioned(run: Run, row: RecordRow, mention: Mention) -> CardRelation | None:
    name, relation, held, caveat = mention.ref.id, mention.relation, mention.held, None
    only_said = False
    link = Link(row.name, relation, name)
    if mention.ref.hash:
        merged = run.graph.replacement(name)
        if merged and merged.relation == "repeats":
            name = merged.target
        other = run.graph.row(name)
        if other is None or other is row or other.state in ("rejected", "retired", "aside"):
            return None
        held = run.session.get_one(RunRow, other.run_id).held
        only_said = relation == "resembles" and other.weight == "minor" and not other.reviews
        if (successor := run.graph.successor(name)) not in (name, run.graph.successor(row.name)):
            relation, caveat = "resembles", f"{name} has since been replaced by {successor}."
        elif name == mention.ref.id and mention.ref.hash not in (other.hash, other.checked_as):
            caveat = f"{name} has been edited since they were compared."
        # Between tickets or ADRs, their sources have settled the order.
        later = not run.graph.source(row.name) and _last_said(run, other) > _when(run, row)
        # Of two that say the same, the first to be approved is the record.
        backwards = not was_approved(other) if relation == "repeats" else later and relation in REPLACING
        link = Link(name, relation, row.name) if backwards else Link(row.name, relation, name)
    elif relation in REPLACING and held > run.row.held:
        link = Link(name, relation, row.name)
    label = ONLY_SAID if only_said else LABELS[relation][link.target == row.name and relation != "repeats"]
    warning = " ".join(filter(None, (_conflict(row, link), caveat)))
    return CardRelation(link, name, label, held, mention.text, warning=warning or None)


def _conflict(row: RecordRow, link: Link) -> str | None:
    if link.relation not in REPLACING:
        return None
    if link.source == row.name:
        return f"This takes the place of {link.target}."
    return f"{link.source} is from a later meeting, and takes the place of this."
